"""Phase 1: who mentions, defines or imports a name. Nothing here evaluates."""
