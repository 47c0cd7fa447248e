"""The scores that stand beside every time."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastvec import KeyedVectors

ANALOGY_WORDS = 30_000
_PAIR_SETS = {"combined": "WordSim", "MEN_dataset_natural_form_full": "MEN"}


def add_test_sets(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--analogies", type=Path, help="a file such as questions-words.txt")
    parser.add_argument(
        "--pairs", type=Path, nargs="+", default=[], help="word-similarity sets, such as MEN"
    )


def score_names(options: argparse.Namespace) -> list[str]:
    pairs = [_PAIR_SETS.get(path.stem, path.stem) for path in options.pairs]
    return ["Analogy"] * bool(options.analogies) + pairs


def scores(vectors: KeyedVectors, options: argparse.Namespace) -> list[float]:
    """Analogy accuracy in percent, then Spearman's correlation on each set of pairs."""
    found = []
    if options.analogies:
        found.append(100 * vectors.evaluate_word_analogies(options.analogies, ANALOGY_WORDS)[0])
    return found + [
        vectors.evaluate_word_pairs(path, restrict_vocab=None)[1][0] for path in options.pairs
    ]


def score_cells(values: list[float], options: argparse.Namespace) -> list[str]:
    digits = [1] * bool(options.analogies) + [3] * len(options.pairs)
    return [f"{value:.{places}f}" for value, places in zip(values, digits, strict=True)]


def print_row(*cells: object, header: bool = False) -> None:
    """One row of a Markdown table."""
    print("|", " | ".join(str(cell).replace("|", r"\|") for cell in cells), "|", flush=True)
    if header:
        print("|---" * len(cells) + "|")
