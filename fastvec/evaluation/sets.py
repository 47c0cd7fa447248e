"""The four kinds of test set, and what every score on one says about coverage."""

import math
from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass, field

type Question = tuple[str, ...]

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Section:
    """Analogy questions (a, b, c, d): a is to b as c is to d."""

    name: str
    questions: list[Question] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_records(self.questions, 4, 4, "an analogy question has four words")


@dataclass(frozen=True)
class RatedPairs:
    pairs: list[tuple[str, str]]
    ratings: list[float]

    def __post_init__(self) -> None:
        check_records(self.pairs, 2, 2, "a pair has two words")
        if len(self.pairs) != len(self.ratings):
            raise ValueError(f"got {len(self.ratings)} ratings for {len(self.pairs)} pairs")


@dataclass(frozen=True)
class Choices:
    """Multiple-choice questions: a word, its synonym, then the wrong choices."""

    questions: list[Question]

    def __post_init__(self) -> None:
        check_records(self.questions, 3, math.inf, "a question has a word and two or more choices")


@dataclass(frozen=True)
class Categories:
    """Each category's words, by its name."""

    members: dict[str, list[str]]

    def __post_init__(self) -> None:
        check_records(self.members.values(), 0, math.inf, "a category is a list of words")


type AnySet = list[Section] | RatedPairs | Choices | Categories


def items_of(test_set: AnySet) -> Sequence[Sequence[str]]:
    """The words of each item that a score counts."""
    if isinstance(test_set, RatedPairs):
        return test_set.pairs
    if isinstance(test_set, Choices):
        return test_set.questions
    if isinstance(test_set, Categories):
        return [(word,) for words in test_set.members.values() for word in dict.fromkeys(words)]
    return [question for section in test_set for question in section.questions]


@dataclass(frozen=True)
class Covered:
    """Of a set's `total` items, `used` have all their words in the vectors."""

    used: int
    total: int

    @property
    def coverage(self) -> float | None:
        return self.used / self.total if self.total else None


def check_records(records: Iterable[Sized], least: int, most: float, rule: str) -> None:
    for record in records:
        if isinstance(record, str) or not least <= len(record) <= most:
            raise ValueError(f"{rule}, but one is {record!r:.80}")
