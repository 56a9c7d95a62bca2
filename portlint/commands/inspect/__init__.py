"""`portlint inspect`: what dependencies do, read from their installed source."""
