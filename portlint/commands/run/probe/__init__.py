"""Records what only Python can know: the line behind an effect, variables and the clock.

This package is copied beside a `sitecustomize` module and runs inside the user's interpreter. So
it is valid on Python 3.9, imports only the standard library, and loads as little of it as it can.
portlint itself imports only `stack` and `places`, which load on any system.
"""
