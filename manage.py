#!/usr/bin/env python3
"""The `jevweb` command, under the name that Django users expect."""

from jevweb.cli import main

if __name__ == "__main__":
    main()
