"""Vectors as a test sees them: a table, its keys, and the way from a set's words to its rows."""

import logging
from collections.abc import Callable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from fastvec._checks import whole_number
from fastvec.evaluation.cosines import Array, Rows
from fastvec.evaluation.lexicon import Lexicon
from fastvec.evaluation.neighbours import NO_ROW, Shortlists

if TYPE_CHECKING:
    from fastvec.evaluation.solvers import Exam, Solver

logger = logging.getLogger(__name__)

RESTRICT_VOCAB = 300_000  # gensim's default


class Vectors(Protocol):
    """KeyedVectors: ours or gensim's."""

    index_to_key: list[Any]
    key_to_index: dict[Any, int]
    vectors: Array

    def get_index(self, key: Any, default: int | None = None) -> int: ...


class Space:
    """Sparse vectors have a subclass. Scores read `table` only after `dense_for`."""

    def __init__(
        self, keys: Sequence[Any], table: Array, fold: Callable[[str], str] = str.upper
    ) -> None:
        self.keys = keys
        self.table = table
        self.lexicon = Lexicon(keys, fold)
        self._reported: set[int] = set()

    def rows(self, records: Sequence[Sequence[str]], width: int) -> Rows:
        """The rows of records of `width` words each, with `NO_ROW` for an unknown word."""
        rows = self.lexicon.rows(records, width)
        found = np.unique(rows[rows != NO_ROW])
        zeros = set(found[self._is_zero(found)].tolist()) - self._reported
        if zeros:
            self._reported |= zeros
            words = some_of([self.keys[row] for row in sorted(zeros)])
            logger.warning("zero vectors, which have cosine 0 with everything: %s", words)
        return rows

    def known_rows(self, records: Sequence[Sequence[str]]) -> list[list[int] | None]:
        """The rows of each record, of any length, or None if one of its words is unknown."""
        rows = iter(
            self.rows([(word,) for record in records for word in record], 1).ravel().tolist()
        )
        found = (list(islice(rows, len(record))) for record in records)
        return [None if NO_ROW in record else record for record in found]

    def _is_zero(self, rows: Rows) -> Array:
        return np.asarray(~self.table[rows].any(axis=1))

    def dense_for(self, records: Sequence[Sequence[str]]) -> Space:
        """A Space with a dense table, where these words have the same lengths and cosines."""
        return self

    def best_answers(
        self, exam: Exam, solver: Solver, count: int, labels: Rows | None
    ) -> Shortlists:
        return solver.best_answers(exam, count, labels)


type Subject = Vectors | Space


def some_of(words: Sequence[object]) -> str:
    """The first few words, for a message."""
    rest = f" and {len(words) - 5:,} more" if len(words) > 5 else ""
    return ", ".join(map(repr, words[:5])) + rest


def table_of(vectors: Vectors) -> Array:
    """The rows that have a key."""
    if not hasattr(vectors, "key_to_index"):
        fix = "; pass its .wv" if hasattr(vectors, "wv") else ""
        raise TypeError(f"expected KeyedVectors, not {type(vectors).__name__}{fix}")
    return keyed_rows(vectors.vectors, len(vectors.index_to_key))[: len(vectors.key_to_index)]


def keyed_rows(vectors: Array, keys: int) -> Array:
    """`vectors` as an array, once it is seen to fit that many keys."""
    table = np.asarray(vectors)
    if table.ndim != 2 or len(table) != keys or table.dtype.kind not in "fiu":
        if hasattr(vectors, "toarray"):
            raise TypeError(
                "this needs dense vectors, and these are sparse; use a reduction such as 'svd', or"
                " for some of the words, `to_dense(words)`"
            )
        raise ValueError(
            f"vectors must hold a row of real numbers for each of the {keys} keys,"
            f" but it has shape {table.shape} and type {table.dtype}"
        )
    return table


def nonzero_row(vectors: Vectors, key: Any) -> int:
    """The row of a key that a question or a relation starts from."""
    row = vectors.get_index(key)
    if not vectors.vectors[row].any():
        raise ValueError(f"{key!r} has a zero vector, which has no direction")
    return row


def first_rows(restrict_vocab: int | None) -> slice:
    """The rows that `restrict_vocab` leaves: all, if it is 0 or None."""
    return slice(0, whole_number("restrict_vocab", restrict_vocab, 0) if restrict_vocab else None)


def space_of(
    vectors: Subject, restrict_vocab: int | None = RESTRICT_VOCAB, case_insensitive: bool = True
) -> Space:
    """The first `restrict_vocab` rows (0 or None: all). A Space is returned as it is."""
    if isinstance(vectors, Space):
        return vectors
    rows, fold = first_rows(restrict_vocab), str.upper if case_insensitive else str
    if hasattr(vectors, "_sparse_space"):
        return vectors._sparse_space(rows, fold)  # type: ignore[no-any-return]
    table = table_of(vectors)[rows]
    return Space(vectors.index_to_key[: len(table)], table, fold)


def shared_vocabulary(
    *models: Subject, restrict_vocab: int | None = RESTRICT_VOCAB, case_insensitive: bool = True
) -> list[Space]:
    """Each model cut to the words that all have among their first `restrict_vocab`.

    The `evaluate_` functions take the results, which then face the same questions and choose
    among the same answers.
    """
    spaces = [space_of(model, restrict_vocab, case_insensitive) for model in models]
    if len(spaces) < 2:
        return spaces
    shared = set.intersection(*(set(space.lexicon.spellings()) for space in spaces))
    if not shared:
        raise ValueError("the models have no word in common")
    return [_cut(space, shared) for space in spaces]


def _cut(space: Space, spellings: set[str]) -> Space:
    if len(spellings) == len(space.lexicon.spellings()):
        return space
    fold = space.lexicon.fold
    rows = [row for row, key in enumerate(space.keys) if fold(str(key)) in spellings]
    return type(space)([space.keys[row] for row in rows], space.table[rows], fold)
