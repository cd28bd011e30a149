"""`python -m kqlib` is the `kqlib` command."""

import sys

from kqlib.cli import main

if __name__ == "__main__":
    sys.exit(main())
