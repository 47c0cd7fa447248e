"""Ways to answer `a is to b as c is to ?`. All work on unit vectors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from fastvec._checks import one_of, real_number, whole_number
from fastvec.evaluation import directions
from fastvec.evaluation.classes import clusters
from fastvec.evaluation.cosines import Array, Floats, Rows, unit_rows
from fastvec.evaluation.directions import SCALE, distinct, offsets_of, steps_along
from fastvec.evaluation.neighbours import (
    NO_ROW,
    Combination,
    Rule,
    Shortlists,
    best_combined,
    best_of,
    nearest_lists,
)
from fastvec.evaluation.sets import Section

_DENSE_EPSILON = 1e-3
# Sparse cosines are near 0, so a smaller one lets the divisor alone choose the answer.
SPARSE_EPSILON = 0.01
_MOST_NEIGHBOURS = 2000
# Unit vectors nearer than this are one point, with no direction between them.
_LEAST_SQUARED_DISTANCE = 1e-5


@dataclass(frozen=True)
class Exam:
    """Questions as rows (a, b, c, d) of the table: those of `sections` where `known` is true."""

    table: Array
    rows: Rows
    sections: Sequence[Section]
    known: Array


class Solver(ABC):
    name: ClassVar[str]
    #: Whether other questions' words help to answer each one, which flatters the score.
    sees_test_set: ClassVar[bool] = False
    rule: ClassVar[Rule] = "add"

    @abstractmethod
    def queries(self, exam: Exam) -> Combination:
        """How each question scores a row."""

    def scores(self, exam: Exam, found: Floats) -> Floats:
        """The solver's own scores, from those that the search ranked by."""
        return found

    def best_answers(self, exam: Exam, count: int, labels: Rows | None) -> Shortlists:
        """Each question's `count` best rows whose label, or else number, is not a, b or c."""
        best = best_combined(exam.table, self.queries(exam), count, exam.rows[:, :3], labels)
        return Shortlists(self.scores(exam, best.scores), best.rows)


def _word_probes(exam: Exam) -> tuple[Floats, Rows]:
    words, places = np.unique(exam.rows[:, :3], return_inverse=True)
    return unit_rows(exam.table[words]), places.reshape(-1, 3)


def _stepping(exam: Exam, steps: Floats, step_of: Rows) -> Combination:
    """Scores x by its inner product with c plus the question's step."""
    words, places = np.unique(exam.rows[:, 2], return_inverse=True)
    probes = np.vstack([np.zeros_like(steps[:1]), steps, unit_rows(exam.table[words])])
    terms = np.stack([np.zeros_like(places), 1 + step_of, 1 + len(steps) + places], axis=1)
    return Combination(probes, terms)


@dataclass(frozen=True)
class CosAdd(Solver):
    """The best cos(x,b) - cos(x,a) + cos(x,c)."""

    name = "3CosAdd"

    def queries(self, exam: Exam) -> Combination:
        return Combination(*_word_probes(exam))


@dataclass(frozen=True)
class CosMul(Solver):
    """The best s(x,b) s(x,c) / (s(x,a) + epsilon), where s = (1 + cos) / 2."""

    name = "3CosMul"
    rule = "multiply"
    epsilon: float | None = None  # 0.001, or for sparse vectors 0.01.

    def __post_init__(self) -> None:
        # A smaller one is lost in a cosine's rounding error, and the divisor could be 0.
        if self.epsilon is not None:
            real_number("epsilon", self.epsilon, 1e-6, 1)

    def queries(self, exam: Exam) -> Combination:
        return Combination(*_word_probes(exam), self.rule, self.epsilon or _DENSE_EPSILON)


@dataclass(frozen=True)
class PairDirection(Solver):
    """The best cos(x - c, b - a)."""

    name = "PairDirection"
    rule = "direction"

    def queries(self, exam: Exam) -> Combination:
        units, terms = _word_probes(exam)
        starts = np.empty(len(terms), np.float32)
        for batch in directions.batches(len(terms), 3 * units.shape[1]):
            a, b, c = units[terms[batch].T]
            starts[batch] = np.einsum("ij,ij->i", c, b - a)
        return Combination(units, terms, self.rule, starts)

    def scores(self, exam: Exam, found: Floats) -> Floats:
        pairs, pair_of = distinct(exam.rows[:, :2])
        lengths = np.linalg.norm(offsets_of(exam.table, pairs), axis=1)[pair_of, np.newaxis]
        cosines: Floats = np.sign(found) * np.sqrt(abs(found)) / np.where(lengths, lengths, 1)
        return cosines


@dataclass(frozen=True, kw_only=True)
class _AlongDirection(Solver):
    """The best cos(x, c + step), where the step is `scale` times as long as the offsets."""

    scale: float = SCALE

    def __post_init__(self) -> None:
        real_number("scale", self.scale, 0, 100)


@dataclass(frozen=True)
class KnownPairs(_AlongDirection):
    """Steps from c along the direction of `examples` of the relation's other pairs in the set.

    None of them holds c or its answer.
    """

    name = "known-pairs"
    sees_test_set = True
    examples: int = 20

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("examples", self.examples, 1)

    def queries(self, exam: Exam) -> Combination:
        labels = [
            np.stack(np.broadcast_arrays(place, directions.relations_in(section)), axis=1)
            for place, section in enumerate(exam.sections)
        ]
        relations, relation_of = distinct(np.vstack(labels)[exam.known])
        steps: list[Floats] = []
        step_of = np.empty(len(exam.rows), np.int64)
        for relation in range(len(relations)):
            is_member = relation_of == relation
            pairs, places = distinct(exam.rows[is_member].reshape(-1, 2))
            step_of[is_member] = len(steps) + places[1::2]
            offsets = offsets_of(exam.table, pairs)
            for stacks in directions.held_out_stacks(pairs, offsets, int(self.examples)):
                steps.extend(steps_along(stacks, self.scale))
        return _stepping(exam, np.array(steps), step_of)


@dataclass(frozen=True)
class RD(_AlongDirection):
    """Clusters all the questions' offsets, and steps from c along the direction of b - a's."""

    name = "RD"
    sees_test_set = True
    clusters: int = 30

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("clusters", self.clusters, 1)

    def queries(self, exam: Exam) -> Combination:
        pairs, pair_of = distinct(exam.rows[:, :2])
        offsets = offsets_of(exam.table, pairs)
        labels = clusters(offsets, int(self.clusters))
        steps = np.empty_like(offsets)
        for label in np.unique(labels):
            members = offsets[labels == label]
            steps[labels == label] = steps_along(members[np.newaxis], self.scale)
        return _stepping(exam, directions.along(steps, offsets), pair_of)


@dataclass(frozen=True)
class RDnn(_AlongDirection):
    """Steps from c along the direction of the `pairs` offsets that are most like b - a.

    They are sought among pairs from the `neighbours` words nearest to a and to b.
    """

    name = "RD-nn"
    pairs: int = 30
    neighbours: int = 300
    scale: float = field(default=0.6, kw_only=True)  # The offsets that it finds are longer.

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("neighbours", self.neighbours, 1, _MOST_NEIGHBOURS)
        whole_number("pairs", self.pairs, 1, _MOST_NEIGHBOURS)

    def queries(self, exam: Exam) -> Combination:
        table = exam.table
        pairs, pair_of = distinct(exam.rows[:, :2])
        words, places = np.unique(pairs, return_inverse=True)
        nothing = np.full((len(words), 1), NO_ROW)
        near = nearest_lists(table, table[words], int(self.neighbours), nothing).best_first().rows
        offsets = offsets_of(table, pairs)
        steps = np.empty_like(offsets)
        for pair, (a, b) in enumerate(places.reshape(-1, 2)):
            alike = self._most_alike(
                unit_rows(table[near[a]]), unit_rows(table[near[b]]), offsets[pair]
            )
            steps[pair] = steps_along(alike[np.newaxis], self.scale)[0]
        return _stepping(exam, steps, pair_of)

    def _most_alike(self, starts: Floats, ends: Floats, offset: Floats) -> Floats:
        """Of the offsets from any start to any end, those with the best cosine with `offset`."""
        squares = (-2 * starts) @ ends.T
        squares += 2
        squares[squares <= _LEAST_SQUARED_DISTANCE] = np.inf
        likeness = ends @ offset - (starts @ offset)[:, np.newaxis]
        likeness /= np.sqrt(squares, out=squares)
        places, scores = zip(*best_of(likeness.ravel(), int(self.pairs), []), strict=True)
        first, second = np.divmod(places, len(ends))
        alike: Floats = (ends[second] - starts[first]) * (np.array(scores)[:, np.newaxis] > 0)
        return alike


SOLVERS: dict[str, Solver] = {
    solver.name: solver
    for solver in (CosAdd(), CosMul(), PairDirection(), RDnn(), RD(), KnownPairs())
}


def solver_named(solver: str | Solver) -> Solver:
    """The solver with this name, in any letter case. A Solver is returned as it is."""
    if isinstance(solver, Solver):
        return solver
    names = {name.lower(): name for name in SOLVERS}
    name = names.get(str(solver).lower().replace("_", "-"), solver)
    return SOLVERS[one_of("solver", name, SOLVERS)]
