"""The data-flow graph that every language is lowered to."""
