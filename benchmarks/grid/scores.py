"""The quality of what a run wrote. Only the output is read, so all trainers are treated alike."""

import argparse
from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks import quality
from benchmarks.grid.inputs import COMMUNITY_NODES, held_out_beside
from benchmarks.grid.jobs import Job
from benchmarks.grid.one_run import Lines
from fastvec import Cooccurrence, CountEmbedding, KeyedVectors

_MOST_WORDS = 300_000
_STOP_WORDS, _GREATEST_GAP, _MOST_PAIRS = 100, 5, 50_000
_NEIGHBOURS, _NODES_ASKED = 10, 1000
_STANFORD_RECORD_BYTES = 16


def held_out_score(vectors: KeyedVectors, held_out: Path) -> float:
    """The chance that a word is closer to its neighbour in unseen text than to another word's."""
    sentences = list(Lines(held_out))
    common = dict(Counter(chain.from_iterable(sentences)).most_common(_STOP_WORDS))
    rows, pairs = vectors.key_to_index, []
    for sentence in sentences:
        known = [rows[word] for word in sentence if word in rows and word not in common]
        for gap in range(1, _GREATEST_GAP + 1):
            pairs += (pair for pair in zip(known, known[gap:], strict=False) if pair[0] != pair[1])
        if len(pairs) > _MOST_PAIRS:
            break
    words, neighbours = np.array(pairs, int).reshape(-1, 2).T
    others = np.random.default_rng(0).permutation(neighbours)
    unit = vectors.get_normed_vectors()
    leads = np.einsum("ij,ij->i", unit[words], unit[neighbours] - unit[others])
    return float(np.mean(1 + np.sign(leads[others != words])) / 2)


def community_score(vectors: KeyedVectors) -> float:
    """The share of nodes' nearest neighbours that are in their own community."""
    nodes = np.array(sorted(int(key) for key in vectors.index_to_key if key.isdigit()))
    unit = vectors.get_normed_vectors()[[vectors.key_to_index[str(node)] for node in nodes]]
    asked = np.arange(0, len(nodes), max(1, len(nodes) // _NODES_ASKED))
    cosines = unit[asked] @ unit.T
    cosines[np.arange(len(asked)), asked] = -np.inf
    nearest = np.argpartition(-cosines, _NEIGHBOURS)[:, :_NEIGHBOURS]
    communities = nodes // COMMUNITY_NODES
    return float(np.mean(communities[nearest] == communities[asked, None]))


def _test_set_scores(vectors: KeyedVectors, sets: argparse.Namespace) -> dict[str, float]:
    return dict(zip(quality.score_names(sets), quality.scores(vectors, sets), strict=True))


def _sparse_scores(output: Path, sets: argparse.Namespace) -> dict[str, float]:
    vectors = CountEmbedding.load(output).wv
    found = _test_set_scores(vectors, sets)
    if sets.analogies:
        share, _ = vectors.evaluate_word_analogies(
            sets.analogies, quality.ANALOGY_WORDS, similarity_function="most_similar_cosmul"
        )
        found["3CosMul"] = 100 * share
    return found


def score(job: Job, trainer: str, text: Path, output: Path, sets: argparse.Namespace) -> dict:
    """Scores by name. Jobs that make no vectors get a count, to show that they did equal work."""
    if job.feature == "vocabulary":
        return {"Words": sum(line[0] != "</s>" for line in Lines(output))}
    if job.feature == "phrases":
        return {"Joins": output.read_bytes().count(b"_") - text.read_bytes().count(b"_")}
    if job.feature == "counting":
        if trainer == "fastvec":
            return {"Cells": Cooccurrence.load(output).nnz}
        return {"Cells": output.stat().st_size // _STANFORD_RECORD_BYTES}
    if job.settings.get("reduction", "svd") is None:
        return _sparse_scores(output, sets)
    vectors = KeyedVectors.load_word2vec_format(output, unicode_errors="replace", limit=_MOST_WORDS)
    if job.input == "walks":
        return {"Community": community_score(vectors)}
    if held_out_beside(text).exists():
        return {"Held-out": held_out_score(vectors, held_out_beside(text))}
    return _test_set_scores(vectors, sets)
