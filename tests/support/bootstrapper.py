"""Runs `jevweb` for each line of arguments, so that the second run need not load Django again."""

import sys

from jevweb.cli import main

for line in sys.stdin:
    sys.argv[1:] = line.split()
    main()
    sys.stdout.flush()
