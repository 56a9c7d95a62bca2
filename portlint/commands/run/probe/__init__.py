"""Records what a Python process does to its machine.

This package is copied beside a `sitecustomize` module and runs inside the user's interpreter. So
it is valid on Python 3.9, imports only the standard library, and loads as little of it as it can.
portlint itself imports only `stack`, which loads on any system.
"""
