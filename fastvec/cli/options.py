"""The option syntax that all subcommands share."""

import argparse
import re
import sys
from collections.abc import Collection, Sequence
from copy import copy
from typing import Any, NoReturn

# Names that Python's classes and other tools have for our flags and commands.
_OUR_NAMES = {
    "-epochs": "-iter", "-epoch": "-iter", "-workers": "-threads", "-vector-size": "-size",
    "-dim": "-size", "-sg": "-cbow 0", "-o": "-output", "-lower": "-normalize 1",
    "-max-final-vocab": "-max-vocab", "train": "word2vec", "skipgram": "word2vec",
    "cbow": "word2vec", "similar": "distance", "phrases": "word2phrase",
}  # fmt: skip


def did_you_mean(name: str, known: Collection[str]) -> str:
    """A clause that names the likeliest of `known`, if any is likely."""
    from difflib import get_close_matches

    ours = _OUR_NAMES.get(name)
    near = [ours] if ours and ours.split()[0] in known else get_close_matches(name, known, 1, 0.7)
    return f"; did you mean {near[0]}?" if near else ""


class UsageError(Exception):
    """The command line is wrong."""


class _FirstWins(argparse.Action):
    """Of repeats the C tools take the first, and scripts that override a flag rely on that."""

    _is_given = False

    def __call__(
        self, parser: object, namespace: argparse.Namespace, values: object, flag: str | None = None
    ) -> None:
        if self._is_given:
            print(f"fastvec: {flag} is given again; the first one counts", file=sys.stderr)
        else:
            self._is_given = True
            setattr(namespace, self.dest, values)


class _OneSpelling(argparse.RawDescriptionHelpFormatter):
    """Lists `-size N`, in place of `-size N, --size N`."""

    def add_argument(self, action: argparse.Action) -> None:
        shown = copy(action)
        shown.option_strings = action.option_strings[:1]
        super().add_argument(shown)


class Parser(argparse.ArgumentParser):
    """Options take one dash, as in the C tools, or two, and are never abbreviated.

    A parser reads one command line.
    """

    def __init__(self, command: str, description: str, examples: str = "") -> None:
        super().__init__(
            prog=f"fastvec {command}",
            description=description,
            epilog=f"examples:\n{examples}" if examples else None,
            formatter_class=_OneSpelling,
            allow_abbrev=False,
            add_help=False,
        )
        summary = "show this help; every option takes one dash or two"
        self.add_argument("-h", "-help", "--help", action="help", help=summary)

    def option(self, name: str, help: str, **settings: Any) -> None:
        """Add `-name` and `--name`. The help gains the default, if there is one."""
        if settings.get("default") is not None:
            help += " (default: %(default)s)"
        settings.setdefault("action", _FirstWins)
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
        if unknown := re.match(r"unrecognized arguments:.*? -+([\w-]+)", message):
            flag = f"-{unknown[1].lower().replace('_', '-')}"
            message += did_you_mean(flag, self._option_string_actions)
        raise UsageError(f"{message} (see `{self.prog} --help`)")
