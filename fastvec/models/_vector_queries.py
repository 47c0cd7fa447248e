"""Similarity queries by key."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import compress
from operator import imul
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from fastvec.evaluation import neighbours
from fastvec.evaluation.cosines import Array, Floats, cosines, pair_cosine, taken, unit, unit_rows
from fastvec.evaluation.space import first_rows
from fastvec.evaluation.transport import earth_movers_distance
from fastvec.models._keyed_table import KEY_TYPES, Key, KeyedTable

logger = logging.getLogger(__name__)

type Term = Key | Array
type Terms = Term | Iterable[Term | tuple[Term, float]] | None
type Neighbours = list[tuple[Any, float]]

_VECTOR_TYPES = (np.ndarray, list)
_PAIR_TYPES = (tuple, list)


def _as_list(terms: Terms) -> list[Any]:
    """One key or vector, or several, as a list. A flat array of non-floats holds keys."""
    if terms is None:
        return []
    is_vector = isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind == "f"
    return [terms] if is_vector or isinstance(terms, KEY_TYPES) else list(terms)


class VectorQueries(KeyedTable):
    """The part of KeyedVectors that compares vectors.

    SparseVectors replaces the first five members, which are all that read the table.
    """

    _cosmul_epsilon = 1e-6  # Keeps 3CosMul's quotient finite. The value is gensim's.

    def _vectors_at(self, rows: int | list[int]) -> Array:
        table = self._table()
        return taken(table, rows) if isinstance(rows, list) else table[rows]

    def _cosines(self, queries: Array, rows: slice | list[int]) -> Floats:
        """queries x rows"""
        table = self._table()[rows] if isinstance(rows, slice) else self._vectors_at(rows)
        return cosines(table, queries)

    def _nearest(self, terms: list[Term], topn: int, rows: slice) -> list[Neighbours]:
        """The neighbours of each term among the first rows."""
        table = self._table()[rows]
        vectors = np.empty((len(terms), table.shape[1]), np.float32)
        excluded = np.full((len(terms), 1), neighbours.NO_ROW, np.int64)
        for place, term in enumerate(terms):
            vectors[place] = self._vector(term)
            if isinstance(term, KEY_TYPES):
                excluded[place] = self.get_index(term)
        return list(map(self._named, neighbours.nearest(table, vectors, topn, excluded)))

    def _cosmul_shifts(self) -> bool:
        """Whether 3CosMul must move cosines to (1 + cosine) / 2 to make them positive."""
        return True

    def _vector(self, term: Term | ArrayLike, norm: bool = False) -> Array:
        """A key's vector, or the given vector as it is, once its length is checked."""
        if isinstance(term, KEY_TYPES):
            return self.get_vector(term, norm)
        vector = np.asarray(term)
        if vector.shape != self.vectors.shape[1:] or vector.dtype.kind not in "fiu":
            raise ValueError(
                f"expected a key or a vector of {self.vectors.shape[1]} numbers, got {term!r:.80}"
            )
        return vector

    def _cosines_of(self, term: Term, rows: slice | list[int]) -> Floats:
        return self._cosines(self._vector(term)[np.newaxis], rows).ravel()

    def _terms(self, terms: Terms) -> list[Any]:
        """Like `_as_list`, but a flat array of integers is a vector if no key is an integer."""
        if isinstance(terms, list):
            return terms
        is_integers = isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind in "iu"
        return [terms] if is_integers and not self._has_integer_keys() else _as_list(terms)

    def _rows_of_keys(self, terms: Iterable[Term]) -> list[int]:
        return [self.get_index(term) for term in terms if not isinstance(term, _VECTOR_TYPES)]

    def _named(self, ranking: Iterable[tuple[int, float]]) -> Neighbours:
        keys = self.index_to_key
        return [(keys[row], score) for row, score in ranking]

    def get_mean_vector(
        self,
        keys: Iterable[Term],
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Array:
        """The weighted sum of keys' vectors, or of vectors, over the sum of |weight|.

        `pre_normalize` scales the keys' vectors to length 1 first, but not vectors given as such.
        """
        terms = list(keys)
        if not terms:
            raise ValueError("there is no mean without at least one key or vector")
        factors = [1.0] * len(terms) if weights is None else np.ravel(weights).tolist()
        if len(factors) != len(terms):
            raise ValueError(f"got {len(factors)} weights for {len(terms)} keys")
        mean = self._mean(zip(terms, factors, strict=True), pre_normalize, ignore_missing)
        return unit(mean) if post_normalize else mean

    def _mean(self, terms: Iterable[Sequence[Any]], as_units: bool, skips_unknown: bool) -> Array:
        """`terms` are (key or vector, weight)."""
        rows, weights, given, given_weights = [], [], [], []
        default = -1 if skips_unknown else None
        for term, weight in terms:
            if type(term) is not str and isinstance(term, _VECTOR_TYPES):
                given.append(self._vector(term))
                given_weights.append(float(weight))
            elif (row := self.get_index(term, default)) >= 0:
                rows.append(row)
                weights.append(float(weight))
        known = self._vectors_at(rows)
        kind = np.promote_types(known.dtype, np.float32)
        vectors = unit_rows(known) if as_units else known
        if given:
            vectors, weights = np.vstack([vectors, *given], dtype=kind), weights + given_weights
        total = sum(map(abs, weights)) or 1
        mean: Array = np.array([weight / total for weight in weights], kind).dot(vectors)
        return mean

    @overload
    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
    ) -> Neighbours: ...

    @overload
    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
    ) -> Any: ...

    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
    ) -> Any:
        """The `topn` (key, cosine) nearest to the positive terms minus the negative ones.

        A term is a key, a vector, or (either, weight); a weight replaces the term's +1 or -1.
        The given keys are never among the answers. Only the first `restrict_vocab` rows are
        searched, or else rows `clip_start` to `clip_end`. With `topn=None`, the result is an
        array of the cosines of all those rows. An `indexer` is asked in place of the search.
        """
        if topn is not None and topn < 1:
            return []
        weighted = [
            term if isinstance(term, _PAIR_TYPES) and len(term) == 2 else (term, sign)
            for group, sign in ((positive, 1.0), (negative, -1.0))
            if group is not None
            for term in self._terms(group)
        ]
        terms = [term for term, _ in weighted]
        if not terms:
            raise ValueError("most_similar needs at least one key or vector")
        if len(terms) > 1 or weighted[0][1] != 1:
            query = self._mean(weighted, as_units=True, skips_unknown=False)
        elif isinstance(terms[0], _VECTOR_TYPES):
            query = self._vector(terms[0])
        else:
            query = self._vectors_at(self.get_index(terms[0]))
        if indexer is not None and topn is not None:
            if restrict_vocab or clip_start or clip_end:
                raise ValueError("an indexer cannot honour restrict_vocab, clip_start or clip_end")
            return indexer.most_similar(unit(query), topn)
        rows = first_rows(restrict_vocab) if restrict_vocab else slice(clip_start, clip_end or None)
        scores = self._cosines(query[np.newaxis], rows).ravel()
        return self._best(scores, topn, terms, rows.indices(self.next_index)[0])

    def _best(self, scores: Floats, topn: int | None, terms: list[Term], first_row: int = 0) -> Any:
        if topn is None:
            return scores
        return self._named(neighbours.best_of(scores, topn, self._rows_of_keys(terms), first_row))

    def most_similar_batch(
        self, queries: Iterable[Term], topn: int = 10, restrict_vocab: int | None = None
    ) -> list[Neighbours]:
        """`most_similar` for each key or vector in `queries`, much faster than a loop."""
        return self._nearest(_as_list(queries), max(topn, 0), first_rows(restrict_vocab))

    def similar_by_key(
        self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(
        self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(
        self, vector: ArrayLike, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        return self.most_similar([self._vector(vector)], topn=topn, restrict_vocab=restrict_vocab)

    def most_similar_cosmul(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Any:
        """Like `most_similar`, by Levy and Goldberg's 3CosMul: cosines multiply, not add."""
        if topn is not None and topn < 1:
            return []
        wanted, unwanted = self._terms(positive), self._terms(negative)
        if not wanted:
            raise ValueError("most_similar_cosmul needs at least one positive key or vector")
        terms = wanted + unwanted
        found = self._cosines(np.array(list(map(self._vector, terms))), first_rows(restrict_vocab))
        if self._cosmul_shifts():
            found += 1
            found *= 0.5
            np.abs(found, out=found)  # Rounding can take a cosine just below -1.
        else:
            found.clip(min=0, out=found)  # The rows have no negative value, but a query may.
        scores = reduce(imul, found[: len(wanted)])
        scores /= (reduce(imul, found[len(wanted) :]) if unwanted else 1) + self._cosmul_epsilon
        return self._best(scores, topn, terms)

    @staticmethod
    def cosine_similarities(vector_1: ArrayLike, vectors_all: ArrayLike) -> Floats:
        """The cosine of one vector with each row of a matrix."""
        vector, table = np.asarray(vector_1), np.asarray(vectors_all)
        if table.ndim != 2 or vector.shape != table.shape[1:]:
            raise ValueError(f"a vector of shape {vector.shape} does not fit rows {table.shape}")
        return cosines(table, vector[np.newaxis]).ravel()

    def similarity(self, w1: Key, w2: Key) -> np.float32:
        """The cosine of two keys' vectors."""
        return np.float32(pair_cosine(self.get_vector(w1), self.get_vector(w2)))

    def distance(self, w1: Key, w2: Key) -> np.float32:
        """1 - the cosine of two keys' vectors."""
        return np.float32(1 - pair_cosine(self.get_vector(w1), self.get_vector(w2)))

    def distances(self, word_or_vector: Term, other_words: Iterable[Key] | None = ()) -> Array:
        """1 - the cosine with each of `other_words`, or with every key if there are none."""
        rows = [] if other_words is None else list(map(self.get_index, other_words))
        return 1 - self._cosines_of(word_or_vector, rows or slice(None))

    def n_similarity(self, ws1: Sequence[Key], ws2: Sequence[Key]) -> np.float32:
        """The cosine of the means of two groups of keys. Unknown keys are left out."""
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("n_similarity needs at least one key on each side")
        first = self.get_mean_vector(ws1, pre_normalize=False)
        return np.float32(pair_cosine(first, self.get_mean_vector(ws2, pre_normalize=False)))

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        """The cosine of `wa` and `wb`, over the summed cosines of `wa`'s `topn` neighbours."""
        total = sum(score for _, score in self.most_similar([wa], topn=topn))
        if not total:
            raise ValueError(f"{wa!r} has no neighbours to compare with")
        return float(self.similarity(wa, wb)) / total

    def most_similar_to_given(self, key1: Key, keys_list: Sequence[Key]) -> Key:
        """The one of `keys_list` that is nearest to `key1`."""
        if not len(keys_list):
            raise ValueError("keys_list is empty")
        scores = self._cosines_of(self.get_vector(key1), list(map(self.get_index, keys_list)))
        return keys_list[int(scores.argmax())]

    def _are_closer(self, key1: Key, key2: Key) -> Array:
        scores = self._cosines_of(key1, slice(None))
        are_closer: Array = scores > scores[self.get_index(key2)]
        are_closer[self.get_index(key1)] = False
        return are_closer

    def closer_than(self, key1: Key, key2: Key) -> list[Any]:
        """The keys that are nearer to `key1` than `key2` is, in row order."""
        return list(compress(self.index_to_key, self._are_closer(key1, key2).tobytes()))

    def rank(self, key1: Key, key2: Key) -> int:
        """The place of `key2` among the neighbours of `key1`, from 1."""
        return int(np.count_nonzero(self._are_closer(key1, key2))) + 1

    def rank_by_centrality(
        self, words: Iterable[Key], use_norm: bool = True
    ) -> list[tuple[np.float32, Key]]:
        """(similarity to the group's mean, key) for each known key, from the most central."""
        words = list(words)
        known = [word for word in words if word in self]
        if not known:
            raise ValueError("none of the words has a vector")
        if len(known) < len(words):
            logger.warning("no vectors for %s", [word for word in words if word not in self])
        vectors = unit_rows(self[known]) if use_norm else self[known].astype(np.float32)
        scores = vectors.dot(unit(np.add.reduce(vectors)))
        ranking = zip(scores, known, strict=True)
        return sorted(ranking, key=lambda item: (item[0], str(item[1])), reverse=True)

    def doesnt_match(self, words: Iterable[Key]) -> Key:
        """The word that is farthest from the group's mean."""
        return self.rank_by_centrality(words)[-1][1]

    def wmdistance(
        self, document1: Iterable[Key], document2: Iterable[Key], norm: bool = True
    ) -> float:
        """Word Mover's Distance between two token lists; infinite if one has no known token."""
        first, second = (Counter(filter(self.__contains__, d)) for d in (document1, document2))
        if not (first and second):
            logger.warning("a document has no word with a vector")
            return math.inf
        words = list({**first, **second})
        points = unit_rows(self[words]) if norm else self[words]
        return earth_movers_distance(
            points, *([counts.get(word, 0) for word in words] for counts in (first, second))
        )
