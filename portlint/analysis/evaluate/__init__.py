"""Phase 2: what a node may be. Nothing here knows what is worth reporting."""
