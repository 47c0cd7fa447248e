import heapq
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastvec._native import core
from fastvec.training import sampling, tables
from fastvec.training.huffman import Tree
from tests.kernels import twin

some_counts = st.lists(st.integers(1, 2**40), min_size=1, max_size=40).map(np.int64)


@given(some_counts, st.sampled_from([0.75, 0, -0.5, 1, 40]))
def test_the_alias_table_draws_by_a_power_of_the_count(counts, exponent):
    counts = counts.repeat(counts % 3 + 1)
    keep_below, aliases, firsts, words = core.alias_table(
        sampling.noise_weights(counts, exponent)
    ).T
    assert firsts.tolist() == [0, *words.cumsum()[:-1]]
    kept = keep_below / 2**32
    chances = ((kept + np.bincount(aliases, 1 - kept, len(kept))) / len(kept) / words).repeat(words)
    expected = (counts / counts.max()) ** exponent
    np.testing.assert_allclose(chances, expected / expected.sum(), atol=1e-8)


def test_draws_are_even_within_a_run_and_never_of_weight_zero():
    weights = np.float64([5, 0, 2, 2, 2, 0, 0, 1, 1, 1, 1, 1])
    job = SimpleNamespace(noise=core.alias_table(weights), seed=1, reuse_negatives=False)
    assert len(job.noise) == 5
    drawn = np.bincount([twin.negative(job, at, 0) for at in range(32_000)])
    np.testing.assert_allclose(drawn, weights * 2000, rtol=0.07)


@pytest.mark.parametrize(
    ("sample", "expected"),
    [(0, [1, 1, 1]), (0.01, [0.1162, 0.4444, 1]), (10, [0.1989, 0.8264, 1])],
)
def test_subsampling(sample, expected):
    thresholds = sampling.survival_thresholds(np.int64([900, 90, 10]), sample)
    assert thresholds / 2**32 == pytest.approx(expected, abs=5e-4)


def assert_is_a_tree(tree):
    """Every node has one place, and each of its two labels leads somewhere."""
    paths = [tuple(path.tolist()) for path in tree.paths()]
    places = {(path[:depth], path[depth] // 2) for path in paths for depth in range(len(path))}
    assert sorted(node for _, node in places) == list(range(len(paths) - 1))
    assert len({place for place, _ in places}) == len(places)
    assert len(set(paths)) == len(paths)
    assert sum(0.5 ** len(path) for path in paths) == 1


@given(some_counts)
def test_the_tree_is_optimal(counts):
    tree = Tree.from_counts(counts)
    assert_is_a_tree(tree)
    heap, cost = sorted(counts.tolist()), 0
    while len(heap) > 1:
        joined = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, joined)
        cost += joined
    assert np.diff(tree.starts) @ counts == cost


@given(some_counts, some_counts)
def test_a_grown_tree_keeps_the_old_paths(old, new):
    before = Tree.from_counts(old)
    after = before.grown(np.append(old, new))
    assert_is_a_tree(after)
    for was, now in zip(before.paths(), after.paths(), strict=False):
        assert now[: len(was)].tolist() == was.tolist()


@pytest.mark.parametrize("dimensions", [1, 16, 100])
def test_padding_in_place(dimensions):
    table = tables.zeros(37, dimensions)
    table[:] = expected = np.random.default_rng(0).random(table.shape, np.float32)
    with tables.padded({"table": table}) as padded:
        rows = padded["table"]
        assert rows.ctypes.data % 64 == rows.strides[0] % 64 == 0
        assert not rows[:, dimensions:].any()
        np.testing.assert_array_equal(rows[:, :dimensions], expected)
        rows[:, :dimensions] *= 2
    np.testing.assert_array_equal(table, 2 * expected)


def test_random_rows_do_not_depend_on_the_threads():
    table = tables.zeros(11_001, 101)
    tables.randomise(table, np.random.SeedSequence(3), workers=3)
    expected = (np.random.default_rng(3).random(table.shape, np.float32) * 2 - 1) / 101
    np.testing.assert_array_equal(table, expected)
