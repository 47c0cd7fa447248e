"""Relations as lines: the offsets of a relation's pairs lie along one direction, plus noise."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fastvec._checks import real_number, whole_number
from fastvec._files import StrPath
from fastvec.evaluation import directions
from fastvec.evaluation.cosines import Array, Floats, Rows, cosines, paired_cosines, unit_rows
from fastvec.evaluation.neighbours import NO_ROW, best_of
from fastvec.evaluation.set_files import analogies_from
from fastvec.evaluation.sets import Covered, Question, Section, check_records, items_of
from fastvec.evaluation.space import (
    RESTRICT_VOCAB,
    Subject,
    Vectors,
    nonzero_row,
    some_of,
    space_of,
    table_of,
)

logger = logging.getLogger(__name__)

# More examples than this hardly move a direction.
_HELD_OUT_EXAMPLES = 50


@dataclass(frozen=True, eq=False)
class Relation(Covered):
    """A direction fitted to the offsets between the unit vectors of `pairs` of keys.

    `cosines` has each offset's cosine with `direction`, their top singular vector, and `cosine`
    is the mean. `second_cosine` is the size of that mean for the second singular vector.
    A few pairs always fit their own direction, so `held_out_cosine` is the mean with directions
    fitted to pairs that share no word with the one measured, if there are any.
    """

    name: str
    cosine: float
    second_cosine: float
    held_out_cosine: float | None
    length: float  # The offsets' mean length.
    pairs: list[tuple[Any, Any]] = field(repr=False)
    direction: Floats = field(repr=False)
    cosines: Floats = field(repr=False)

    def apply(
        self, vectors: Vectors, key: Any, topn: int = 10, scale: float = directions.SCALE
    ) -> list[tuple[Any, float]]:
        """The `topn` (key, cosine) nearest to `key` plus `scale * length * direction`.

        A negative `scale` applies the relation backwards.
        """
        table, row = table_of(vectors), nonzero_row(vectors, key)
        if table.shape[1] != len(self.direction):
            raise ValueError(f"this relation was fitted in {len(self.direction)} dimensions")
        step = real_number("scale", scale, -100, 100) * self.length * self.direction
        (scores,) = cosines(table, unit_rows(table[[row]]) + step)
        ranking = best_of(scores, whole_number("topn", topn, 0), [row])
        return [(vectors.index_to_key[found], score) for found, score in ranking]


@dataclass(frozen=True)
class RelationScores(Covered):
    """Means over `relations`, whose pairs `used` and `total` count."""

    cosine: float
    second_cosine: float
    held_out_cosine: float | None
    relations: list[Relation] = field(repr=False)


def _usable(table: Array, pairs: Rows) -> Rows:
    """The pairs of known words whose vectors are not zero and differ in direction."""
    pairs = pairs[(pairs != NO_ROW).all(axis=1)]
    is_nonzero = table[pairs].any(axis=2).all(axis=1)
    return np.compress(is_nonzero & directions.offsets_of(table, pairs).any(axis=1), pairs, axis=0)


def _mean(values: Iterable[float | None]) -> float | None:
    known = [float(value) for value in values if value is not None]
    return sum(known) / len(known) if known else None


def _fit(name: str, keys: Sequence[Any], table: Array, pairs: Rows, total: int) -> Relation:
    offsets = directions.offsets_of(table, pairs)
    (direction,) = directions.top_directions(offsets[np.newaxis])
    rest = offsets - np.outer(offsets @ direction, direction)
    # What is left of offsets on one exact line is rounding error, which has no direction.
    rest *= np.abs(rest).max() > 1e-6
    (second,) = directions.top_directions(rest[np.newaxis])
    fits, second_fits = (unit_rows(offsets) @ line for line in (direction, second))
    stacks = directions.held_out_stacks(pairs, offsets, _HELD_OUT_EXAMPLES)
    others = np.vstack([directions.top_directions(batch) for batch in stacks])
    return Relation(
        used=len(pairs),
        total=total,
        name=name,
        cosine=float(fits.mean()),
        second_cosine=abs(float(second_fits.mean())),
        held_out_cosine=_mean(paired_cosines(offsets, others)[others.any(axis=1)]),
        length=float(np.linalg.norm(offsets, axis=1).mean()),
        pairs=[(keys[first], keys[second]) for first, second in pairs],
        direction=direction,
        cosines=fits,
    )


def fit_relation(vectors: Vectors, pairs: Iterable[Sequence[Any]], name: str = "") -> Relation:
    """Fit the direction that leads from the first key of each pair to the second.

    A pair with an unknown key is left out, with a warning.
    """
    table, given = table_of(vectors), list(pairs)
    check_records(given, 2, 2, "a pair has two words")
    unique = list(dict.fromkeys(map(tuple, given)))
    unknown = {key: None for pair in unique for key in pair if vectors.get_index(key, NO_ROW) < 0}
    known = [pair for pair in unique if unknown.keys().isdisjoint(pair)]
    rows = np.array([[nonzero_row(vectors, key) for key in pair] for pair in known], np.int64)
    rows = _usable(table, rows.reshape(-1, 2))
    missing = f"no vectors for {some_of(list(unknown))}" if unknown else ""
    if not len(rows):
        cause = missing or "a relation needs a pair whose two vectors differ"
        raise ValueError(f"none of {len(unique)} pairs can be used: {cause}")
    if missing:
        logger.warning(
            "left out %d of %d pairs: %s", len(unique) - len(known), len(unique), missing
        )
    return _fit(name, vectors.index_to_key, table, rows, len(unique))


def _relation_pairs(section: Section, fold: Callable[[str], str]) -> dict[str, list[Question]]:
    """The distinct pairs of each relation in a section, by a name for the relation."""
    groups: dict[int, dict[Question, Question]] = {}
    for label, words in zip(directions.relations_in(section), section.questions, strict=True):
        for pair in words[:2], words[2:]:
            groups.setdefault(label, {}).setdefault(tuple(fold(str(word)) for word in pair), pair)
    lists = [list(pairs.values()) for pairs in groups.values()]
    if len(lists) == 1:
        return {section.name: lists[0]}
    return {"{} {}:{}".format(section.name, *pairs[0]): pairs for pairs in lists}


def evaluate_relations(
    vectors: Subject,
    questions: StrPath | Sequence[Section] | Sequence[Question],
    *,
    restrict_vocab: int | None = RESTRICT_VOCAB,
    case_insensitive: bool = True,
) -> RelationScores:
    """How line-like each relation of an analogy set is, if two or more of its pairs are known."""
    sections = analogies_from(questions)
    space = space_of(vectors, restrict_vocab, case_insensitive).dense_for(items_of(sections))
    fold = space.lexicon.fold
    named = [item for section in sections for item in _relation_pairs(section, fold).items()]
    relations = []
    for name, pairs in named:
        rows = _usable(space.table, space.rows(pairs, 2))
        if len(rows) >= 2:
            relations.append(_fit(name, space.keys, space.table, rows, len(pairs)))
    if not relations:
        raise ValueError(f"none of {len(named)} relations has two pairs in the vectors")
    return RelationScores(
        used=sum(relation.used for relation in relations),
        total=sum(len(pairs) for _, pairs in named),
        cosine=float(np.mean([relation.cosine for relation in relations])),
        second_cosine=float(np.mean([relation.second_cosine for relation in relations])),
        held_out_cosine=_mean(relation.held_out_cosine for relation in relations),
        relations=relations,
    )
