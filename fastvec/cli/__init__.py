"""The `fastvec` command: argument parsing and printing only."""
