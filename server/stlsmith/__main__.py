"""`python -m stlsmith`."""

from stlsmith.cli import main

if __name__ == "__main__":
    main()
