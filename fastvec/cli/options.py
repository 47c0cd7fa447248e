"""The option syntax that all subcommands share."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn


class UsageError(Exception):
    """The command line is wrong."""


class Parser(argparse.ArgumentParser):
    """Options take one dash, as in the C tools, or two, and are never abbreviated."""

    def __init__(self, command: str, description: str, examples: str = "") -> None:
        super().__init__(
            prog=f"fastvec {command}",
            description=description,
            epilog=f"examples:\n{examples}" if examples else None,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
            add_help=False,
        )
        self.add_argument("-h", "-help", "--help", action="help", help="show this help")

    def option(self, name: str, help: str, **settings: Any) -> None:
        """Add `-name` and `--name`. The help gains the default, if there is one."""
        if settings.get("default") is not None:
            help += " (default: %(default)s)"
        self.add_argument(f"-{name}", f"--{name}", help=help, **settings)

    def switch(self, name: str, help: str, default: int | None = 0) -> None:
        """Add an option that takes 0 or 1, as the C tools' switches do."""
        self.option(name, help, type=int, choices=(0, 1), default=default)

    def parse(self, arguments: Sequence[str]) -> argparse.Namespace:
        """Parse the arguments. With none at all, show the help, as the C tools do."""
        return self.parse_args(arguments or ["--help"])

    def _get_option_tuples(self, option_string: str) -> list[Any]:
        # allow_abbrev=False still lets `-si` stand for `-size`.
        return []

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see `{self.prog} --help`)")
