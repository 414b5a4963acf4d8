"""``python -m headcore`` is the ``headcore`` command."""

import sys

from headcore.cli import main

if __name__ == "__main__":
    sys.exit(main())
