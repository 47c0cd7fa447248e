"""`python -m fastvec` is the `fastvec` command."""

import sys

from fastvec.cli.main import main

sys.exit(main())
