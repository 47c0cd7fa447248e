import numpy as np
import pytest
from scipy import sparse

from fastvec._native import core
from fastvec.training.factorising import sparse_blocks
from fastvec.training.factorising.sparse_blocks import PANEL_WIDTH, SparseBlocks


def random_matrix(shape, density, seed):
    random = np.random.default_rng(seed)
    dense = random.standard_normal(shape) * (random.random(shape) < density)
    dense[::7] = 0
    return dense.astype(np.float32)


def blocks(dense, workers):
    return SparseBlocks.from_scipy(sparse.csr_array(dense), workers, range(len(dense)))


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(sparse_blocks, "ENTRIES_PER_BLOCK", 500)
    monkeypatch.setattr(sparse_blocks, "_ENTRIES_PER_OWN_SUM", 1)


@pytest.mark.parametrize("isa", core.usable_isas())
@pytest.mark.parametrize(("workers", "width"), [(1, 1), (2, 32), (5, 75)])
@pytest.mark.parametrize(("shape", "density"), [((90, 130), 0.3), ((3, 900), 1), ((5, 4), 0)])
def test_products_match_numpy(monkeypatch, isa, workers, width, shape, density):
    monkeypatch.setenv("FASTVEC_ISA", isa)
    first, second = random_matrix(shape, density, 0), random_matrix(shape[::-1], density, 1)
    second[first.T != 0] = 0
    matrix = SparseBlocks(shape, blocks(first, 1).direct, blocks(second, 1).direct, workers)
    whole = first.astype(np.float64) + second.T
    for ours, expected in ((matrix, whole), (matrix.transposed, whole.T)):
        dense = np.random.default_rng(2).standard_normal((expected.shape[1], width))
        np.testing.assert_allclose(ours.times(dense), expected @ dense, atol=2e-4)
        np.testing.assert_array_equal(ours.to_scipy().toarray(), expected)
        assert ours.to_scipy().has_canonical_format
        np.testing.assert_array_equal(ours.empty_rows(), ~expected.any(axis=1))
    assert matrix.sum_of_squares() == pytest.approx(np.square(whole).sum())


def test_a_run_of_rows_with_wide_indices():
    dense = random_matrix((90, 130), 0.3, 0)
    matrix = sparse.csr_array(dense)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    product = SparseBlocks.from_scipy(matrix, 2, range(20, 71)).times(np.eye(130))
    np.testing.assert_array_equal(product, dense[20:71])


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    "damage",
    [
        {"rows": [0, 3]},
        {"rows": [-1, 1]},
        {"starts": [0, 2]},
        {"starts": [0, 1, 3]},
        {"starts": [-1, 1, 2]},
        {"starts": [0, 9, 2]},
        {"columns": [0, 3]},
        {"columns": [-(2**31), 0]},
        {"values": [1]},
        {"panel": np.zeros((3, PANEL_WIDTH - 1))},
    ],
)
def test_the_binding_refuses_what_would_reach_outside_an_array(damage, transposed):
    panel = np.zeros((3, PANEL_WIDTH))
    sound = {"rows": [0, 2], "starts": [0, 1, 2], "columns": [0, 2], "values": [1, 1]}
    given = (sound | {"panel": panel, "sums": panel} | damage).values()
    arrays = map(np.array, given, ["i4", "i8", "i4", "f4", "f4", "f4"], strict=True)
    with pytest.raises(ValueError, match=r"sparse matrix|panels"):
        core.add_sparse_product(*arrays, transposed, "portable")
