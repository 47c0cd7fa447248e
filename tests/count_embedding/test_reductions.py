import numpy as np
import pytest

from fastvec.corpus import scratch
from fastvec.models.count_embedding import CountEmbedding
from fastvec.training import memory
from fastvec.training.factorising import sparse_blocks, tall
from fastvec.training.factorising.sparse_blocks import SparseBlocks
from tests.count_embedding.twin import keyed, topical_counts, weights

SMALL = topical_counts(60, 60, symmetric=True)
# These are past the size that is solved directly.
LARGE = {
    "symmetric": topical_counts(600, 600, symmetric=True),
    "tall": topical_counts(700, 530),
    "wide": topical_counts(530, 700),
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(sparse_blocks, "ENTRIES_PER_BLOCK", 2000)
    monkeypatch.setattr(tall, "ROWS_PER_TASK", 400)


def assert_is_svd_of(model, matrix, rtol):
    """Whatever basis it chose among equal singular values. The model has eigenvalue_weight=0."""
    values = np.linalg.svd(matrix, compute_uv=False)[: model.vector_size]
    np.testing.assert_allclose(model.singular_values, values, rtol=rtol)
    left, right = model.wv.vectors.astype(np.float64), model.context_vectors.vectors
    for side in (left, right):
        np.testing.assert_allclose(side.T @ side, np.eye(len(values)), atol=1e-4)
    for residual in (matrix @ right - left * values, matrix.T @ left - right * values):
        assert (np.linalg.norm(residual, axis=0) < rtol * values + 2e-6 * values[0]).all()
    missed = 1 - np.square(values).sum() / np.square(matrix).sum()
    assert model.history[-1].loss == pytest.approx(missed, abs=1e-4)


@pytest.mark.parametrize("shape", [(60, 60, True), (60, 60), (300, 40), (40, 300)])
@pytest.mark.parametrize(
    "settings",
    [
        {"weighting": "raw"},
        {"weighting": "pmi", "smoothing": 1},
        {"weighting": "pmi", "shift": 2, "smoothing": 0},
        {},
        {"shift": 1.5},
    ],
)
def test_weights_match_their_definition(shape, settings):
    counts = topical_counts(*shape)
    counts[3], counts[:, 3] = 0, 0
    matrix = CountEmbedding(keyed(counts), reduction=None, **settings).wv.vectors
    np.testing.assert_allclose(matrix.toarray(), weights(counts, **settings), atol=1e-6)
    assert matrix.data.all()


@pytest.mark.parametrize(
    ("counts", "weighting", "reduction", "size"),
    [
        (SMALL, "ppmi", "svd", 10),
        (SMALL[:20], "pmi", "pca", 7),
        (SMALL[:, :20], "raw", "pca", 7),
        (LARGE["symmetric"], "ppmi", "svd", 70),
        (LARGE["symmetric"], "raw", "svd", 40),
        (LARGE["tall"], "pmi", "pca", 20),
        (LARGE["wide"], "ppmi", "pca", 1),
    ],
)
def test_matches_a_dense_svd(counts, weighting, reduction, size):
    model = CountEmbedding(
        keyed(counts), None, None, weighting, reduction, size, eigenvalue_weight=0, tolerance=1e-3
    )
    matrix = weights(counts, weighting)
    assert matrix.any(axis=0).all() and matrix.any(axis=1).all()
    assert_is_svd_of(model, matrix - matrix.mean(axis=0) * (reduction == "pca"), 2e-3)
    assert all(np.diff([epoch.loss for epoch in model.history]) < 1e-6)


def test_singular_values_that_span_five_orders():
    scales = 1e5 ** -np.linspace(0, 1, 20)
    counts = np.diag(np.append(scales, np.linspace(5e-6, 1e-6, 580))) * 1e9
    model = CountEmbedding(keyed(counts), weighting="raw", vector_size=20, eigenvalue_weight=0)
    assert_is_svd_of(model, counts, 1e-2)


@pytest.mark.parametrize("span", [3, 100, 1e4])
def test_many_restarts_keep_both_sides_orthogonal(span):
    counts = np.diag(span ** -(np.linspace(0, 1, 600) ** 0.3)) * 1e6
    settings = {"weighting": "raw", "eigenvalue_weight": 0, "tolerance": 0, "epochs": 12}
    assert_is_svd_of(CountEmbedding(keyed(counts), vector_size=90, **settings), counts, 1e-3)


def test_equal_singular_values():
    model = CountEmbedding(keyed(np.eye(600)), weighting="raw", vector_size=50, eigenvalue_weight=0)
    assert_is_svd_of(model, np.eye(600), 1e-4)


@pytest.mark.parametrize("words", [12, 600])
@pytest.mark.parametrize("kind", ["repeated rows", "empty rows"])
def test_dimensions_past_the_rank_are_zero(caplog, words, kind):
    counts = np.tile(np.random.default_rng(0).integers(1, 9, (3, words)), (words // 3, 1))
    if kind == "empty rows":
        counts[3:] = 0
    model = CountEmbedding(keyed(counts), weighting="raw", vector_size=40, eigenvalue_weight=0.5)
    vectors = model.wv.vectors
    assert vectors.shape == (words, 40)
    assert not vectors[:, 3:].any() and not model.singular_values[3:].any()
    np.testing.assert_allclose(vectors @ model.context_vectors.vectors.T, counts, atol=1e-3)
    assert "only 3 of the 40 dimensions" in caplog.text


@pytest.mark.parametrize("words", [9, 600])
def test_pca_of_equal_rows_finds_nothing(words):
    counts = np.tile(np.arange(words) / 7, (words, 1))
    with pytest.raises(ValueError, match="same"):
        CountEmbedding(keyed(counts), weighting="raw", reduction="pca")


@pytest.mark.parametrize("reduction", ["svd", "pca", "nmf"])
def test_a_word_without_counts_has_a_zero_vector(reduction):
    counts = SMALL.copy()
    counts[5], counts[:, 5] = 0, 0
    wv = CountEmbedding(keyed(counts), reduction=reduction, vector_size=8, output="w+c").wv
    assert np.flatnonzero(~wv.vectors.any(axis=1)).tolist() == [5]


def test_eigenvalue_weight_and_context_sum():
    counts = keyed(SMALL)
    bare = CountEmbedding(counts, vector_size=6, eigenvalue_weight=0)
    both = CountEmbedding(counts, vector_size=6, eigenvalue_weight=0.5, output="w+c")
    expected = (bare.wv.vectors + bare.context_vectors.vectors) * bare.singular_values**0.5
    np.testing.assert_allclose(both.wv.vectors, expected, atol=1e-5)


def test_a_seed_repeats_and_others_agree():
    counts = keyed(LARGE["symmetric"])
    first, again, other = (
        CountEmbedding(counts, vector_size=5, seed=seed, workers=workers).wv.vectors
        for seed, workers in ((1, 3), (1, 3), (2, 1))
    )
    np.testing.assert_array_equal(first, again)
    np.testing.assert_allclose(first, other, atol=2e-3)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
@pytest.mark.parametrize("reduction", ["svd", "nmf"])
def test_extreme_counts_give_the_same_vectors_or_an_error(scale, reduction):
    settings = {"reduction": reduction, "vector_size": 4}
    usual = CountEmbedding(keyed(SMALL), **settings).wv.vectors
    scaled = keyed(SMALL * scale)
    np.testing.assert_allclose(CountEmbedding(scaled, **settings).wv.vectors, usual, atol=1e-3)
    with pytest.raises(ValueError, match="rescale"):
        CountEmbedding(scaled, weighting="raw", **settings)


def test_nmf_fits_as_well_as_scikit_learn_alone():
    from sklearn.decomposition import NMF

    counts = topical_counts(150, 90)
    model = CountEmbedding(
        keyed(counts), reduction="nmf", vector_size=6, eigenvalue_weight=0.5, tolerance=1e-5
    )
    words, contexts, matrix = model.wv.vectors, model.context_vectors.vectors, weights(counts)
    assert words.min() >= 0 and contexts.min() >= 0
    error = np.linalg.norm(matrix - words @ contexts.T)
    losses = [epoch.loss for epoch in model.history]
    assert losses[-1] == pytest.approx(error**2 / np.square(matrix).sum(), abs=1e-5)
    assert len(losses) > 3 and all(np.diff(losses) < 1e-6)
    assert error < 1.005 * NMF(6, max_iter=999, random_state=0).fit(matrix).reconstruction_err_


@pytest.mark.parametrize("reduction", ["svd", "nmf", None])
def test_a_matrix_over_the_budget_goes_to_disk(monkeypatch, tmp_path, reduction):
    files, opened = [], scratch.scratch_file
    monkeypatch.setattr(scratch, "scratch_file", lambda at: files.append(at) or opened(at))
    settings = {"counts": keyed(LARGE["tall"]), "reduction": reduction, "vector_size": 5}
    in_memory = CountEmbedding(**settings).wv
    assert not files
    on_disk = CountEmbedding(**settings, memory=1e-4, scratch_dir=tmp_path).wv
    assert files == [tmp_path] * 3  # One to try the folder, and one a triangle.
    keys = in_memory.index_to_key
    np.testing.assert_array_equal(on_disk[keys], in_memory[keys])


@pytest.mark.parametrize("reduction", ["svd", None])
def test_what_must_be_in_memory_and_cannot_is_refused(monkeypatch, reduction):
    monkeypatch.setattr(memory, "free_bytes", lambda: 0)
    monkeypatch.setattr(SparseBlocks, "nnz", 10**9)
    with pytest.raises(MemoryError, match="min_count"):
        CountEmbedding(keyed(LARGE["tall"]), reduction=reduction, vector_size=20_000)


def test_too_few_epochs_are_reported(caplog):
    model = CountEmbedding(keyed(LARGE["tall"]), vector_size=60, epochs=1, tolerance=1e-5)
    assert len(model.history) == 1 and model.wv.vectors.any()
    assert "not converged" in caplog.text
