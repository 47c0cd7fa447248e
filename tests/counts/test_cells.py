"""The passes over stored cells, and their indexes past 2^31."""

import sys

import numpy as np
import pytest

from fastvec import Cooccurrence
from fastvec._native import core
from fastvec.counts import sorting
from fastvec.counts.matrix import CountMatrix
from fastvec.counts.triangle import Budget, Triangle, added_up
from fastvec.training.factorising.sparse_blocks import blocks_of
from fastvec.training.tiles import Layout, make_tiles

FAR = 2**32 + 5  # Past unsigned 32-bit indexes too.


@pytest.mark.parametrize("shape", [(300, 300), (7, 600), (600, 7)])
@pytest.mark.parametrize("most_cells", [400, 10**6])
def test_cells_come_in_order(monkeypatch, shape, most_cells):
    monkeypatch.setattr(sorting, "_CELLS_A_STEP", 97)
    dense = np.random.default_rng(0).poisson(0.03 if shape[0] == shape[1] else 0.3, shape)
    dense[3:5] = 0
    matrix = Cooccurrence.from_scipy(dense, range(shape[0]), range(shape[1])).matrix
    found = map(np.concatenate, zip(*matrix.cells_in_order(most_cells), strict=True))
    for ours, expected in zip(found, (*dense.nonzero(), dense[dense > 0]), strict=True):
        np.testing.assert_array_equal(ours, expected)
    assert matrix.largest == dense.max() and matrix.to_scipy().has_canonical_format


@pytest.mark.parametrize(("group", "place"), [(-1, 0), (1, 0), (0, -1), (0, 1)])
def test_sorting_stays_inside_its_arrays(group, place):
    groups, values = np.array([group], np.int32), np.ones(1, np.float32)
    with pytest.raises(IndexError):
        core.deal_cells(groups, groups, values, np.array([place]), groups.copy(), values.copy())
    if group:
        with pytest.raises(IndexError):
            core.count_groups(groups, np.zeros(1, np.int64))


@pytest.fixture
def far_out(tmp_path):
    """Puts an array after FAR rows that are a hole in a file, and so take no room."""
    if sys.platform != "linux":
        pytest.skip("other systems may fill the hole")

    def place(array):
        path = tmp_path / "holed"
        holed = np.memmap(path, array.dtype, "w+", shape=(FAR + len(array), *array.shape[1:]))
        path.unlink()
        holed[FAR:] = array
        return holed

    return place


def test_cells_past_32_bit_indexes_are_read(counts, far_out):
    near, budget, words = counts.matrix, Budget.checked(1e3), counts.shape[0]
    half = Triangle(near.lower.starts + FAR, *map(far_out, near.lower[1:]))
    far = CountMatrix(near.shape, half, half)
    assert far.nnz == near.nnz and np.array_equal(far.row_sums(), near.row_sums())
    assert (far.to_scipy() != near.to_scipy()).nnz == 0
    assert np.array_equal(added_up([half, half], words, budget, 1).values, 2 * near.lower.values)
    blocks = blocks_of(np.arange(len(half.starts) - 1), *half)
    assert np.array_equal(np.concatenate([block.values for block in blocks]), near.lower.values)
    settings = Layout(4, 1, 1), (3, 0.75), np.random.SeedSequence(0), budget, 0
    assert np.array_equal(make_tiles(far, *settings).records, make_tiles(near, *settings).records)


def test_records_past_32_bit_indexes_are_trained(far_out):
    records = np.array([[0, 1, *np.float32([2, 1]).view(np.uint32)]], np.uint32)
    vectors, biases = np.ones((2, 2, 2, 16), np.float32), np.ones((2, 2, 2), np.float32)
    kernel = core.RecordKernel(
        isa="portable", dimensions=16, vectors=vectors, biases=biases, squared_norm=False,
        learn_biases=True, rate=0.01, clip=100,
    )  # fmt: skip
    loss, *_, count = kernel.train(far_out(records), np.array([[FAR, FAR + 1]]), False, (0, 1))[0]
    assert (loss, count) == ((16 + 2 - 2) ** 2 / 2, 1)
