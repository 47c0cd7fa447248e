"""Word senses as atoms of discourse: directions such that each word is a sum of a few."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, BinaryIO, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from fastvec._checks import switch, whole_number
from fastvec._files import StrPath, errors_naming
from fastvec._native import core
from fastvec._progress import Meter
from fastvec.analysis._inputs import Vectors, finite_table, keyed_vectors, nonzero_rows
from fastvec.analysis.atom_filters import AtomFilters, merge_and_filter, nearest_rows
from fastvec.analysis.sparse_coding import MOST_ATOMS, ksvd, sparse_codes
from fastvec.evaluation.cosines import Floats, unit_rows
from fastvec.formats.model_file import StoredModel, read_model, reporting_damage, write_model
from fastvec.models._keyed_table import KEY_TYPES

__all__ = ["Atoms", "Sense", "Topic"]

_KIND = "Atoms"
# The paper has 2,000 atoms for 60,000 words, and 200 topics for those atoms.
_USUAL_ATOMS, _WORDS_PER_ATOM = 2000, 30
_USUAL_TOPICS, _ATOMS_PER_TOPIC = 200, 10
# Most of a vocabulary is rare words, whose vectors are noisy and would claim atoms of their own.
_FEWEST_WORDS, _MOST_WORDS = 10_000, 60_000
# A saved file keeps this many word vectors, by which to know the vectors again.
_SAMPLE_WORDS = 16


@dataclass(frozen=True)
class Sense:
    """One atom in a word's code."""

    atom: int
    #: The atom's coefficient, as a share of the length of the word's vector.
    weight: float
    #: The words nearest to the atom.
    words: list[Any]


@dataclass(frozen=True)
class Topic:
    """One atom of the atoms."""

    topic: int
    words: list[Any]
    #: The atoms that it is part of, by falling weight.
    atoms: list[Sense]


class _Words:
    """The commonest words that have a vector, and those vectors less their mean."""

    def __init__(self, wv: Vectors, restrict_vocab: int | None, center: bool) -> None:
        self.wv = keyed_vectors(wv)
        if restrict_vocab is None:
            restrict_vocab = min(max(len(self.wv) // 3, _FEWEST_WORDS), _MOST_WORDS)
        table, squares = finite_table(self.wv, restrict_vocab)
        rows = nonzero_rows(squares)
        self.limit, self.center = len(table), switch("center", center)
        self.keys = [self.wv.index_to_key[row] for row in rows.tolist()]
        self.table: Floats = table[rows].astype(np.float32, copy=False)
        self.mean = self.table.mean(axis=0, dtype=np.float64).astype(np.float32) * self.center
        self.table -= self.mean


class Atoms:
    """Atoms, with the word vectors that they explain. Make them with `learn` or `load`.

    `directions` has a row of length 1 for each atom. `dropped` says how many atoms each filter
    dropped, and `errors` gives each run's squared error as a share of the vectors' squares.
    """

    def __init__(
        self,
        wv: Vectors,
        directions: ArrayLike,
        nonzeros: int = 5,
        *,
        restrict_vocab: int | None = None,
        center: bool = True,
    ) -> None:
        """Use atoms that were found in some other way."""
        self._words = _Words(wv, restrict_vocab, center)
        self.wv = self._words.wv
        given, size = np.asarray(directions), self._words.table.shape[1]
        if given.ndim != 2 or given.shape[1] != size or not 1 <= len(given) <= MOST_ATOMS:
            raise ValueError(
                f"directions must be 1 to {MOST_ATOMS:,} rows of the vectors' size, {size},"
                f" not of shape {given.shape}"
            )
        self.directions = unit_rows(given)
        if not self.directions.any(axis=1).all():
            raise ValueError("an atom is a zero vector")
        self.nonzeros = whole_number("nonzeros", nonzeros, 1, core.MOST_NONZEROS)
        self.dropped: dict[str, int] = {}
        self.errors: list[float] = []

    @classmethod
    def learn(
        cls,
        wv: Vectors,
        atom_count: int | None = None,
        nonzeros: int = 5,
        *,
        runs: int = 5,
        iterations: int = 25,
        restrict_vocab: int | None = None,
        center: bool = True,
        filters: AtomFilters = AtomFilters(),  # noqa: B008
        seed: int = 1,
        workers: int | None = None,
        progress: bool = False,
    ) -> Self:
        """Run k-SVD `runs` times on the first `restrict_vocab` words, then merge and filter.

        By default that is the first third of the words, but from 10,000 to 60,000; 0 is all.
        Each run finds `atom_count` atoms: by default one for every 30 words, up to 2,000.
        """
        runs = whole_number("runs", runs, 1, 100)
        iterations = whole_number("iterations", iterations, 1)
        nonzeros = whole_number("nonzeros", nonzeros, 1, core.MOST_NONZEROS)
        if not isinstance(filters, AtomFilters):
            raise TypeError(f"filters must be an AtomFilters, not {filters!r}")
        chance = np.random.default_rng(whole_number("seed", seed, 0))
        table = _Words(wv, restrict_vocab, center).table
        if not table.any():
            raise ValueError("all the vectors are the same, so they hold no senses")
        if atom_count is None:
            atom_count = _usual_count(len(table), _WORDS_PER_ATOM, _USUAL_ATOMS)
        _check_fewer("atom_count", atom_count, "atoms", len(table), "words to learn from")
        found, errors = [], []
        with Meter("Learning atoms", runs * iterations * len(table), progress, "words") as meter:
            for _ in range(runs):
                run = ksvd(
                    table, atom_count, nonzeros, iterations, seed=chance, workers=workers,
                    after_iteration=lambda error: meter.advance(len(table), error),
                )  # fmt: skip
                found.append(run.atoms)
                errors.append(run.errors[-1])
        directions, dropped = merge_and_filter(table, found, nonzeros, filters, workers)
        self = cls(wv, directions, nonzeros, restrict_vocab=restrict_vocab, center=center)
        self.dropped, self.errors = dropped, errors
        return self

    def __len__(self) -> int:
        return len(self.directions)

    def __repr__(self) -> str:
        return f"Atoms<{len(self)} atoms, {self.nonzeros} a word, for {self.wv!r}>"

    def centered(self, words: Iterable[Any] | None = None) -> Floats:
        """The words' vectors as the atoms see them. By default, of the words learnt from."""
        if words is None:
            return self._words.table.copy()
        words = [words] if isinstance(words, KEY_TYPES) else list(words)
        vectors: Floats = self.wv[words].astype(np.float32)
        for word, vector in zip(words, vectors, strict=True):
            if not vector.any():
                raise ValueError(f"{word!r} has a zero vector, and so no senses")
            if not np.isfinite(vector).all():
                raise ValueError(f"the vector of {word!r} holds NaN or infinity")
        vectors -= self._words.mean
        return vectors

    @property
    def keys(self) -> list[Any]:
        """The words that the atoms were learnt from, and are described by."""
        return self._words.keys

    def codes(self, words: Iterable[Any] | None = None) -> csr_array:
        """Words x atoms coefficients, for any words that have vectors. By default, for `keys`."""
        return sparse_codes(self.centered(words), self.directions, self.nonzeros)

    def _describe(self, directions: Floats, topn: int) -> list[list[Any]]:
        rows = nearest_rows(self._words.table, directions, topn)
        return [[self.keys[row] for row in near] for near in rows]

    def nearest_words(self, atoms: Iterable[int] | None = None, topn: int = 8) -> list[list[Any]]:
        """The words nearest to each of `atoms`. By default, to every atom."""
        chosen = range(len(self)) if atoms is None else atoms
        rows = [whole_number("an atom's number", atom, 0, len(self) - 1) for atom in chosen]
        return self._describe(self.directions[rows], whole_number("topn", topn, 1))

    def senses(self, word: Any, topn: int = 8) -> list[Sense]:
        """The atoms of a word's code by falling weight, each with `topn` other words.

        Atoms with a negative weight are left out: they say what the word is not.
        """
        topn = whole_number("topn", topn, 1)
        code, length = self.codes([word]), np.linalg.norm(self.centered([word]).astype(np.float64))
        atoms, weights = _positive(code.indices, code.data)
        key = self.wv.index_to_key[self.wv.get_index(word)]
        return [
            Sense(atom, weight / float(length), [other for other in near if other != key][:topn])
            for atom, weight, near in zip(
                atoms, weights, self.nearest_words(atoms, topn + 1), strict=True
            )
        ]

    def hierarchy(
        self,
        topic_count: int | None = None,
        nonzeros: int = 2,
        *,
        iterations: int = 25,
        topn: int = 8,
        seed: int = 1,
    ) -> list[Topic]:
        """Code the atoms themselves by broader topics: by default one for every 10, up to 200."""
        if topic_count is None:
            topic_count = _usual_count(len(self), _ATOMS_PER_TOPIC, _USUAL_TOPICS)
        _check_fewer("topic_count", topic_count, "topics", len(self), "atoms")
        descriptions = self.nearest_words(topn=topn)
        seed = whole_number("seed", seed, 0)
        # An atom whose weights were all negative would belong to no topic.
        coding = ksvd(self.directions, topic_count, nonzeros, iterations, positive=True, seed=seed)
        codes = coding.codes.tocsc()
        topics = []
        for topic, words in enumerate(self._describe(coding.atoms, int(topn))):
            entries = slice(*codes.indptr[topic : topic + 2])
            members = zip(*_positive(codes.indices[entries], codes.data[entries]), strict=True)
            atoms = [Sense(atom, weight, descriptions[atom]) for atom, weight in members]
            topics.append(Topic(topic, words, atoms))
        return topics

    def save(self, path: StrPath | BinaryIO) -> None:
        """Write the atoms as a model file. The word vectors are not part of it."""
        sample = self.keys[:_SAMPLE_WORDS]
        settings = {
            "nonzeros": self.nonzeros,
            "restrict_vocab": self._words.limit,
            "center": self._words.center,
            "dropped": self.dropped,
            "errors": self.errors,
        }
        arrays = {"atoms": self.directions, "sample": self.wv[sample].astype(np.float32)}
        write_model(path, StoredModel(_KIND, settings, sample, arrays))

    @classmethod
    def load(cls, path: StrPath | BinaryIO, wv: Vectors) -> Self:
        """Read saved atoms. `wv` must be the vectors that they were learnt from, in any format."""
        stored, wv = read_model(path), keyed_vectors(wv)
        with errors_naming(getattr(path, "name", path) if hasattr(path, "read") else path):
            if stored.kind != _KIND:
                raise ValueError(f"this file holds a {stored.kind}, not saved atoms")
            with reporting_damage(unless=ValueError):
                _check_same_vectors(stored, wv)
                settings = stored.settings
                self = cls(
                    wv, stored.arrays["atoms"], settings["nonzeros"],
                    restrict_vocab=settings["restrict_vocab"], center=settings["center"],
                )  # fmt: skip
                self.dropped, self.errors = dict(settings["dropped"]), list(settings["errors"])
        return self


def _usual_count(items: int, items_each: int, most: int) -> int:
    """A small vocabulary still gets up to 20 atoms, as long as each has 5 words."""
    return max(min(items // items_each, most), min(items // 5, 20), 1)


def _check_fewer(name: str, count: int, unit: str, items: int, item_unit: str) -> None:
    if whole_number(name, count, 1, MOST_ATOMS) > items:
        raise ValueError(
            f"there are more {unit} ({count:,}) than {item_unit} ({items:,}); ask for fewer"
        )


def _positive(atoms: Any, weights: Floats) -> tuple[list[int], list[float]]:
    order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights > 0)]
    return atoms[order].tolist(), weights[order].tolist()


def _check_same_vectors(stored: StoredModel, wv: Vectors) -> None:
    # A vector file holds an integer key as its digits, and may round the values.
    rows = {str(key): row for key, row in wv.key_to_index.items()}
    sample = stored.arrays["sample"]
    found = wv._table()[[rows[str(key)] for key in stored.keys if str(key) in rows]]
    if found.shape != sample.shape or not np.allclose(
        found, sample, rtol=0, atol=0.01 * np.abs(sample).max(initial=0)
    ):
        raise ValueError("these atoms were learnt from other vectors; give those, or learn again")
