"""A folder for each language: it outlines files, lowers them to the IR, and models built-ins."""
