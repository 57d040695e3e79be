"""`python -m navsim.run` is `navsim run`."""

import sys

from navsim.cli.app import main

if __name__ == "__main__":
    main(["run", *sys.argv[1:]])
