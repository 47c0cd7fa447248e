"""The words that a user names on the command line."""

from collections.abc import Iterable

from fastvec.models.keyedvectors import KeyedVectors


def check_words(vectors: KeyedVectors, words: Iterable[str], path: str) -> None:
    """Name all those that have no vector at once, before any work."""
    problems = []
    for word in dict.fromkeys(words):
        try:
            if not vectors[word].any():
                problems.append(f"{word!r} has a zero vector")
        except KeyError as error:
            problems.append(str(error))
    if problems:
        raise ValueError(f"{path}: {'; '.join(problems)}")
