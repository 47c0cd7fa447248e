"""Accuracy on questions of the form `a is to b as c is to d`, by 3CosAdd."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TypeAlias

import numpy as np

from fastvec.evaluation.cosines import Array
from fastvec.evaluation.lexicon import Lexicon
from fastvec.evaluation.neighbours import NO_ROW, nearest_to_offsets

Question: TypeAlias = tuple[str, ...]


@dataclass(frozen=True)
class Section:
    name: str
    questions: list[Question] = field(default_factory=list)


@dataclass(frozen=True)
class SectionScore:
    """`outcomes` follows `questions`: right, wrong, or None where a word is unknown."""

    name: str
    questions: list[Question]
    outcomes: list[bool | None]

    @property
    def correct(self) -> int:
        return self.outcomes.count(True)

    @property
    def answered(self) -> int:
        return len(self.outcomes) - self.outcomes.count(None)

    @property
    def accuracy(self) -> float | None:
        """The share of the answered questions that were right, if any were answered."""
        return self.correct / self.answered if self.answered else None


def combined(scores: Sequence[SectionScore], name: str = "total") -> SectionScore:
    """Several sections as one."""
    questions = list(chain.from_iterable(score.questions for score in scores))
    outcomes = list(chain.from_iterable(score.outcomes for score in scores))
    return SectionScore(name, questions, outcomes)


def score_analogies(
    table: Array, lexicon: Lexicon, sections: Sequence[Section], *, c_rules: bool = False
) -> list[SectionScore]:
    """Answer each question whose four words are known with the nearest row to b - a + c.

    No spelling of a, b or c may be the answer. With `c_rules`, as in compute-accuracy, their
    other spellings may, and the answer needs a positive score.
    """
    rows = lexicon.rows([question for section in sections for question in section.questions], 4)
    known = (rows != NO_ROW).all(axis=1)
    best = nearest_to_offsets(table, rows[known, :3], None if c_rules else lexicon.representatives)
    found = best.scores[:, 0] > (0 if c_rules else -np.inf)
    outcomes = np.full(len(rows), None)
    outcomes[known] = found & (lexicon.representatives[best.rows[:, 0]] == rows[known, 3])
    ends = np.cumsum([len(section.questions) for section in sections])
    return [
        SectionScore(name=section.name, questions=section.questions, outcomes=part.tolist())
        for section, part in zip(sections, np.split(outcomes, ends), strict=False)
    ]
