"""The AdaGrad kernel against its twin, and the tiles and rounds that feed it."""

import numpy as np
import pytest

from fastvec import Cooccurrence
from fastvec._native import core
from fastvec.counts.triangle import Budget, slots_of
from fastvec.training.tiles import Layout, make_tiles
from tests.counts import twin
from tests.kernels import backends

RECORD = np.dtype([("rare", "u4"), ("common", "u4"), ("log_count", "f4"), ("weight", "f4")])
# The number of tables, and the kernel's settings.
OBJECTIVES = {
    "glove": (2, {"squared_norm": False, "learn_biases": True, "clip": 100}),
    "glove, clipped": (2, {"squared_norm": False, "learn_biases": True, "clip": 0.05}),
    "fixed biases": (2, {"squared_norm": False, "learn_biases": False, "clip": 100}),
    "sn": (1, {"squared_norm": True, "learn_biases": False, "clip": np.inf}),
    "pmi": (1, {"squared_norm": False, "learn_biases": False, "clip": np.inf}),
}


def in_process(isa):
    def run(records, upper, constant, **arguments):
        kernel = core.RecordKernel(isa=isa, **arguments)
        return kernel.train(records, np.array([[0, len(records)]]), upper, constant)[0]

    return run


def in_program(name, folder):
    call = backends.compiled(name, folder, "run_records.c", "records.c")

    def run(records, vectors, biases, rate, clip, constant, **settings):
        whole = [settings[name] for name in ("dimensions", "squared_norm", "learn_biases", "upper")]
        numbers = np.array([*vectors.shape, len(records), *whole], np.int64)
        reply = call([numbers, np.array([rate, clip, *constant]), vectors, biases, records])
        trained = np.frombuffer(reply, np.float32, offset=64)
        vectors.flat, biases.flat = np.split(trained, [vectors.size])
        return np.frombuffer(reply, np.float64, 8)

    return run


FOREIGN = [pytest.param(name, marks=pytest.mark.unsanitized) for name in backends.FOREIGN]


@pytest.fixture(scope="module", params=[*core.usable_isas(), *FOREIGN])
def run(request, tmp_path_factory):
    if request.param in backends.FOREIGN:
        return in_program(request.param, tmp_path_factory.mktemp("variant"))
    return in_process(request.param)


def job(tables, dimensions, rows=9, size=601):
    """Among so few rows, many records lie on the diagonal or follow one of the same row."""
    random = np.random.default_rng(dimensions)
    vectors = np.zeros((tables, rows, 2, -(-dimensions // 16) * 16), np.float32)
    vectors[:, :, 0, :dimensions] = random.normal(0, dimensions**-0.5, (tables, rows, dimensions))
    vectors[:, :, 1] = random.uniform(1, 3, vectors[:, :, 1].shape)
    biases = random.uniform([-0.5, 1], [0.5, 3], (2, rows, 2)).astype(np.float32)
    records = np.zeros(size, RECORD)
    records["rare"], records["common"] = random.integers(0, rows, (2, size))
    records["log_count"], records["weight"] = random.uniform(0, 4, size), random.random(size)
    return vectors, biases, records


@pytest.mark.parametrize(("dimensions", "upper"), [(1, 0), (21, 1), (100, 0), (128, 1)])
@pytest.mark.parametrize("objective", OBJECTIVES)
def test_the_kernel_equals_its_twin(run, objective, dimensions, upper):
    tables, settings = OBJECTIVES[objective]
    vectors, biases, records = job(tables, dimensions)
    settings = settings | {"rate": 0.01, "upper": upper, "constant": (-0.3, 2)}
    expected = vectors.astype(float), biases.astype(float)
    expected_totals = twin.train(*expected, records.tolist(), **settings)
    packed = records.view(np.uint32).reshape(-1, 4)
    totals = run(packed, dimensions=dimensions, vectors=vectors, biases=biases, **settings)
    np.testing.assert_allclose(vectors, expected[0], rtol=1e-3, atol=1e-3)
    np.testing.assert_allclose(biases, expected[1], rtol=1e-3, atol=1e-3)
    np.testing.assert_allclose(totals, expected_totals, rtol=2e-3, atol=2e-3)
    assert not vectors[:, :, 0, dimensions:].any()


def test_a_record_outside_the_tables_is_refused():
    vectors, biases, records = job(2, 8)
    records["common"][-1] = 9
    settings = OBJECTIVES["glove"][1] | {"rate": 0.01, "upper": False, "constant": (0, 1)}
    packed = records.view(np.uint32).reshape(-1, 4)
    with pytest.raises(IndexError):
        in_process("portable")(packed, dimensions=8, vectors=vectors, biases=biases, **settings)


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("layout", [Layout(1, 1, 1), Layout(16, 1, 1), Layout(32, 16, 3)])
def test_an_epoch_holds_each_cell_once_and_pairs_share_no_word(sentences, layout, symmetric):
    counts = Cooccurrence.from_corpus(sentences, 2, 3, symmetric=symmetric)
    words, seed = counts.shape[0], np.random.SeedSequence(0)
    word_at = np.zeros(core.STRIPS * core.strip_rows(words), int)
    word_at[slots_of(np.arange(words), words)] = np.arange(words)
    shares = [
        make_tiles(counts.matrix, layout, (3, 0.75), seed, Budget.checked(2), rank)
        for rank in range(layout.ranks)
    ]
    found, weights = np.zeros((2, words, words))
    for round_ in layout.rounds(5):
        in_use = np.zeros(words, int)
        for rank, tiles in enumerate(shares):
            for pair in tiles.of_round(round_):
                cells = np.concatenate([tiles.records[begin:end] for begin, end in pair])
                cells = cells.view(RECORD).ravel()
                rare, common = word_at[cells["rare"]], word_at[cells["common"]]
                touched = np.union1d(rare, common)
                in_use[touched] += 1
                assert (layout.holders(round_.offset)[touched % layout.groups] == rank).all()
                is_trained = (rare != common) | (not round_.upper)
                at = (common, rare) if round_.upper else (rare, common)
                np.add.at(found, at, np.exp(cells["log_count"]) * is_trained)
                np.add.at(weights, at, cells["weight"] * is_trained)
        assert in_use.max() <= 1
    dense = counts.to_scipy().toarray()
    np.testing.assert_allclose(found, dense, rtol=1e-5)
    np.testing.assert_allclose(weights, np.minimum(dense / 3, 1) ** 0.75, rtol=1e-5)
