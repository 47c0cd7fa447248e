"""Merging the atoms of several k-SVD runs, and dropping those that are no topic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fastvec._checks import real_number
from fastvec.analysis.sparse_coding import MOST_ATOMS, sparse_codes
from fastvec.evaluation.cosines import Array, Floats, Rows, spans, unit_rows
from fastvec.evaluation.neighbours import NO_ROW, nearest

__all__ = ["AtomFilters"]

_ATOMS_PER_BLOCK = 1024
_NEAREST_WORDS = 10
_COHERENT_WORDS = 4
_COHERENCE_STEPS = 100


@dataclass(frozen=True)
class AtomFilters:
    """Which atoms are kept. The tests apply in this order."""

    #: An atom is unstable unless most runs have one at this cosine or more. 0 keeps all.
    recurrence: float = 0.5
    #: An atom is a duplicate if its cosine with one kept from an earlier run is above this.
    duplicate: float = 0.7
    #: This share of the atoms, the most used, are too common to be topics.
    common: float = 0.0125
    #: An atom is incoherent unless it and four of its ten nearest words have this cosine or more,
    #: each with each. 0 keeps all.
    coherence: float = 0.45
    #: At most this share are dropped as incoherent: that cosine falls until no more are. Words lie
    #: further apart in more dimensions and on less text, so no one cosine suits all vectors.
    incoherent: float = 0.25

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            object.__setattr__(self, name, real_number(name, value, 0, 1))


def nearest_rows(table: Floats, directions: Floats, count: int) -> list[list[int]]:
    """For each direction, the table's nearest rows by cosine, best first."""
    none = np.full((len(directions), 1), NO_ROW, np.int64)
    return [[row for row, _ in best] for best in nearest(table, directions, count, none)]


def _best_cosines(atoms: Floats, others: Floats) -> Array:
    """Signs are ignored, since an atom and its opposite code alike."""
    blocks = spans(len(atoms), _ATOMS_PER_BLOCK)
    best = [np.abs(atoms[block] @ others.T).max(axis=1, initial=0) for block in blocks]
    # Rounding must not take a cosine past the thresholds' limit.
    return np.concatenate([np.empty(0), *best]).clip(max=1)


def _recurring(runs: Sequence[Floats], cosine: float) -> list[Floats]:
    """Each run's atoms that more than half of the runs have, counting its own."""
    kept = []
    for own, atoms in enumerate(runs):
        finds = np.ones(len(atoms), np.int64)
        for other in (*runs[:own], *runs[own + 1 :]):
            finds += _best_cosines(atoms, other) >= cosine
        kept.append(atoms[2 * finds > len(runs)])
    return kept


def _distinct(runs: Sequence[Floats], cosine: float) -> Floats:
    kept = runs[0][:0]
    for atoms in runs:
        fresh = atoms[_best_cosines(atoms, kept) <= cosine]
        alike = np.minimum(np.abs(fresh @ fresh.T), 1) > cosine
        is_first = np.ones(len(fresh), bool)
        for atom in range(len(fresh)):
            is_first[atom] = not (alike[atom, :atom] & is_first[:atom]).any()
        kept = np.concatenate([kept, fresh[is_first]])
    return kept


def _uncommon(
    table: Floats, atoms: Floats, nonzeros: int, share: float, workers: int | None
) -> Floats:
    if not (count := int(share * len(atoms))):
        return atoms
    codes = sparse_codes(table, atoms, nonzeros, workers=workers)
    uses = np.bincount(codes.indices, minlength=len(atoms))
    return np.delete(atoms, np.argsort(-uses, kind="stable")[:count], axis=0)


def _has_group(fits_atom: Array, fits_word: Array, size: int) -> Array:
    """Grows a group from each near word, taking the nearer words first, for all atoms at once."""
    near_words = fits_atom.shape[1]
    # groups[atom, first word, word] says whether the word has joined.
    groups = np.eye(near_words, dtype=bool) & fits_atom[:, :, np.newaxis]
    for word in range(near_words):
        fits_group = (fits_word[:, np.newaxis, word] | ~groups).all(axis=2)
        groups[:, :, word] |= fits_group & fits_atom[:, word, np.newaxis]
    return np.asarray(groups.sum(axis=2).max(axis=1) >= size)


def _is_coherent(table: Floats, atoms: Floats, filters: AtomFilters) -> Array:
    rows: Rows = np.array(nearest_rows(table, atoms, _NEAREST_WORDS), np.int64)
    words = unit_rows(table[rows.ravel()]).reshape(*rows.shape, -1)
    to_atom = np.abs(np.einsum("awd,ad->aw", words, atoms))
    to_word = np.abs(words @ words.transpose(0, 2, 1))
    for cosine in np.linspace(filters.coherence, 0, _COHERENCE_STEPS):
        passes = _has_group(to_atom >= cosine, to_word >= cosine, min(_COHERENT_WORDS, len(table)))
        if np.mean(~passes) <= filters.incoherent:
            break
    return passes


def merge_and_filter(
    table: Floats, runs: Sequence[Floats], nonzeros: int, filters: AtomFilters, workers: int | None
) -> tuple[Floats, dict[str, int]]:
    """The atoms that pass, and how many each test dropped. None passing is an error."""
    found = sum(map(len, runs))
    dropped: dict[str, int] = {}

    def record(reason: str, left: int, advice: str) -> None:
        dropped[reason] = found - sum(dropped.values()) - left
        if not left:
            tally = ", ".join(f"{count:,} as {name}" for name, count in dropped.items() if count)
            raise ValueError(f"all {found:,} atoms were dropped ({tally}): {advice}")

    stable = _recurring(runs, filters.recurrence)
    record(
        "unstable",
        sum(map(len, stable)),
        f"the runs agree on no atom at cosine {filters.recurrence:g}, so the vectors may be"
        " random or barely trained; lower the recurrence threshold, or use one run",
    )
    atoms = _distinct(stable, filters.duplicate)
    record("duplicate", len(atoms), "raise the duplicate threshold")
    if len(atoms) > MOST_ATOMS:
        raise ValueError(
            f"the runs merge into {len(atoms):,} atoms, and the limit is {MOST_ATOMS:,};"
            " ask for fewer atoms or runs, or lower the duplicate threshold"
        )
    atoms = _uncommon(table, atoms, nonzeros, filters.common, workers)
    record("common", len(atoms), "lower the common share")
    atoms = atoms[_is_coherent(table, atoms, filters)]
    record(
        "incoherent",
        len(atoms),
        f"no atom has {_COHERENT_WORDS} words that lie within cosine {filters.coherence:g} of it"
        " and of each other, so the vectors may be too few or barely trained;"
        " lower the coherence threshold",
    )
    return atoms, dropped
