"""Accuracy on questions of the form `a is to b as c is to d`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from fastvec._checks import whole_number
from fastvec._files import StrPath
from fastvec.evaluation.cosines import Array, Rows
from fastvec.evaluation.neighbours import NO_ROW, Shortlists
from fastvec.evaluation.set_files import analogies_from
from fastvec.evaluation.sets import Covered, Question, Section
from fastvec.evaluation.solvers import SOLVERS, Exam, Solver, solver_named
from fastvec.evaluation.space import (
    RESTRICT_VOCAB,
    Space,
    Subject,
    Vectors,
    nonzero_row,
    space_of,
    table_of,
)


@dataclass(frozen=True)
class SectionScore(Covered):
    """The last three lists follow `questions`, and hold None where a word is unknown.

    A margin is the best answer's score minus that of the next word.
    """

    name: str
    correct: int
    questions: list[Question] = field(repr=False)
    outcomes: list[bool | None] = field(repr=False)
    answers: list[Any] = field(repr=False)
    margins: list[float | None] = field(repr=False)

    @property
    def accuracy(self) -> float | None:
        """The share of the used questions that were right, if any were used."""
        return self.correct / self.used if self.used else None

    @property
    def margin(self) -> float | None:
        """The mean margin, if any question had two possible answers."""
        margins = [margin for margin in self.margins if margin is not None]
        return sum(margins) / len(margins) if margins else None


@dataclass(frozen=True)
class AnalogyScore(Covered):
    solver: str
    accuracy: float
    correct: int
    margin: float | None
    sees_test_set: bool
    sections: list[SectionScore] = field(repr=False)


def _section_score(name: str, *columns: list[Any]) -> SectionScore:
    outcomes = columns[1]
    used = len(outcomes) - outcomes.count(None)
    return SectionScore(used, len(outcomes), name, outcomes.count(True), *columns)


def combined(scores: Sequence[SectionScore], name: str = "total") -> SectionScore:
    """Several sections as one."""
    parts = [(score.questions, score.outcomes, score.answers, score.margins) for score in scores]
    return _section_score(name, *([*chain(*(part[i] for part in parts))] for i in range(4)))


def _margins(best: Shortlists, labels: Rows) -> Array:
    """Each best score minus that of the best other word, or None if there is no other."""
    is_rival = (labels[best.rows] != labels[best.rows[:, :1]]) & (best.rows != NO_ROW)
    rivalled = is_rival.any(axis=1)
    margins = np.full(len(is_rival), None)
    next_scores = best.scores[rivalled, is_rival[rivalled].argmax(axis=1)]
    margins[rivalled] = best.scores[rivalled, 0] - next_scores
    return margins


def score_analogies(
    space: Space,
    sections: Sequence[Section],
    solver: Solver = SOLVERS["3CosAdd"],
    *,
    c_rules: bool = False,
) -> list[SectionScore]:
    """Answer each question whose four words are known.

    No spelling of a, b or c may be the answer. With `c_rules`, as in compute-accuracy, their
    other spellings may, and the answer needs a positive score.
    """
    labels = space.lexicon.representatives
    rows = space.rows([question for section in sections for question in section.questions], 4)
    known = (rows != NO_ROW).all(axis=1)
    # Every spelling of the best word may come before the next word.
    count = 1 + int(np.bincount(labels).max(initial=1))
    exam = Exam(space.table, rows[known], sections, known)
    best = Shortlists.empty(0, count)
    if known.any():
        best = space.best_answers(exam, solver, count, None if c_rules else labels)
    found = best.scores[:, 0] > (0 if c_rules else -np.inf)
    outcomes, answers, margins = columns = np.full((3, len(rows)), None)
    outcomes[known] = found & (labels[best.rows[:, 0]] == rows[known, 3])
    answered = np.flatnonzero(known)[found]
    answers[answered] = np.fromiter((space.keys[row] for row in best.rows[found, 0]), object)
    margins[known] = _margins(best, labels)
    ends = np.cumsum([len(section.questions) for section in sections], dtype=int)
    return [
        _section_score(section.name, section.questions, *part.tolist())
        for section, part in zip(sections, np.split(columns, ends, axis=1), strict=False)
    ]


def evaluate_analogies(
    vectors: Subject,
    questions: StrPath | Sequence[Section] | Sequence[Question],
    solver: str | Solver = "3CosAdd",
    *,
    restrict_vocab: int | None = RESTRICT_VOCAB,
    case_insensitive: bool = True,
) -> AnalogyScore:
    """Score a file, sections or (a, b, c, d) questions. Those with an unknown word are left out.

    `solver` is a name in `SOLVERS`, or a solver with settings, such as `RD(clusters=20)`.
    """
    solver, sections = solver_named(solver), analogies_from(questions)
    scores = score_analogies(space_of(vectors, restrict_vocab, case_insensitive), sections, solver)
    whole = combined(scores)
    if whole.accuracy is None:
        raise ValueError(f"none of {whole.total} questions has all its words in the vectors")
    results = whole.accuracy, whole.correct, whole.margin, solver.sees_test_set
    return AnalogyScore(whole.used, whole.total, solver.name, *results, scores)


def solve_analogy(
    vectors: Vectors, a: Any, b: Any, c: Any, solver: str | Solver = "3CosAdd", topn: int = 10
) -> list[tuple[Any, float]]:
    """The `topn` (key, score) that are to the key c as b is to a."""
    solver, table = solver_named(solver), table_of(vectors)
    if solver.sees_test_set:
        raise ValueError(f"{solver.name} needs a whole test set; for your pairs use fit_relation")
    count = min(whole_number("topn", topn, 0), len(table))
    rows = np.array([[*(nonzero_row(vectors, key) for key in (a, b, c)), NO_ROW]])
    best = solver.best_answers(Exam(table, rows, [], np.ones(1, bool)), count, None)
    return [(vectors.index_to_key[row], score) for row, score in next(best.ranked())]
