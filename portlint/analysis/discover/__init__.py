"""Phase 3: the effects, and the calls that carry them. Facts are only ever added."""
