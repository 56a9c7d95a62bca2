"""`python -m portlint`."""

import sys

if __name__ == "__main__":
    if not sys.flags.safe_path:
        # Python put the working directory first, where a project's own json.py would be run.
        del sys.path[0]
    from portlint.cli import console

    sys.exit(console())
