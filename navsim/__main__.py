"""`python -m navsim` is `navsim`."""

from navsim.cli.app import main

if __name__ == "__main__":
    main()
