from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from fastvec._native import core
from fastvec.training.huffman import Tree
from fastvec.training.tables import stride_of
from tests.kernels import backends, twin

TOTALS = ("loss", "examples", "predictions", "tokens", "trained")
native = backends.in_process(core.usable_isas()[0])


foreign = [pytest.param(name, marks=pytest.mark.unsanitized) for name in backends.FOREIGN]


@pytest.fixture(scope="module", params=[*core.usable_isas(), *foreign])
def run(request, tmp_path_factory):
    if request.param in backends.FOREIGN:
        return backends.in_program(request.param, tmp_path_factory.mktemp("variant"))
    return backends.in_process(request.param)


def make_job(
    dimensions=20, words=9, size=260, hs=False, tied=False, scaled=False, spread=1.0, **changes
):
    chance = np.random.default_rng(dimensions)
    counts = 2 ** np.minimum(np.arange(words, 0, -1), 40)

    def table():
        rows = np.zeros((words, stride_of(dimensions)), np.float32)
        rows[:, :dimensions] = chance.normal(0, spread / dimensions**0.25, (words, dimensions))
        return rows

    ids = chance.integers(0, words, size).astype(np.int32)
    ids[chance.random(size) < 0.05] = core.UNKNOWN
    ids[chance.random(size) < 0.03] = core.LINE_END
    ids[100:103] = [core.LINE_END, 0, core.LINE_END]
    tree, inputs = Tree.from_counts(counts), table()
    settings = {
        "dimensions": dimensions,
        "inputs": inputs,
        "outputs": inputs if tied else table(),
        "nodes": table() if hs else None,
        "input_scales": np.resize(np.float32([0, 1, 0.5]), words) if scaled else None,
        "keep_up_to": (np.linspace(0.5, 1.2, words).clip(max=1) * (2**32 - 1)).astype(np.uint32),
        "noise": core.alias_table(np.linspace(3, 1, words).round(0)),
        "path_starts": tree.starts,
        "path_steps": tree.steps,
        **{"window": 5, "negatives": 5, "hot_rows": 0, "merge_after": 1, "skip_gram": True},
        **{
            "shrink_windows": True,
            "average_contexts": True,
            "reuse_negatives": True,
            "learn": True,
        },
        **{"ids": ids, "begin": 7, "end": size - 9, "position": 2**32 - 100, "seed": 2**63 + 5},
        **{"begin_rate": 0.02, "end_rate": 0.005},
    }
    return SimpleNamespace(**settings | changes)


def assert_matches_twin(run, job):
    tables, seen = twin.train(job)
    totals = run(job)
    for name, expected in tables.items():
        np.testing.assert_allclose(getattr(job, name), expected, atol=5e-5, rtol=1e-5, err_msg=name)
        assert not getattr(job, name)[:, job.dimensions :].any()
    assert totals[0] == pytest.approx(seen["loss"], rel=2e-5)
    assert totals[1:] == tuple(seen[name] for name in TOTALS[1:])
    return seen


both_models = pytest.mark.parametrize("skip_gram", [True, False], ids=["skip-gram", "cbow"])


@both_models
@pytest.mark.parametrize("dimensions", [1, 3, 8, 17, 32, 100, 301])
def test_any_dimension(run, skip_gram, dimensions):
    seen = assert_matches_twin(run, make_job(dimensions, skip_gram=skip_gram))
    for case in ("negative is the target", "negative drawn twice", "word twice in a window"):
        assert seen[case] > 10


@both_models
@pytest.mark.parametrize(
    "changes",
    [
        {"window": 1},
        {"window": 10},
        {"window": 13},
        {"window": 2**31 - 1, "shrink_windows": False, "begin_rate": 0.005},
        {"negatives": 1},
        {"negatives": 14},
        {"negatives": 57, "begin_rate": 0.005},
        {"negatives": 9, "reuse_negatives": False},
        {"words": 500},
        {"hs": True, "negatives": 0, "words": 16},
        {"hs": True},
        {"hs": True, "negatives": 0, "words": 1},
        {"tied": True},
        {"scaled": True},
        {"scaled": True, "window": 13, "hs": True},
        {"average_contexts": False},
        {"average_contexts": False, "window": 13},
        {"hot_rows": 4, "merge_after": 3, "size": 700, "hs": True},
        {"learn": False},
        {"learn": False, "spread": 30},
    ],
    ids=str,
)
def test_every_setting(run, skip_gram, changes):
    job = make_job(skip_gram=skip_gram, **changes)
    if changes.get("words") == 1:  # A tree of one word has no node, so nothing is predicted.
        assert run(job)[2] == 0
    else:
        assert_matches_twin(run, job)


@both_models
def test_a_nan_reaches_the_loss(run, skip_gram):
    job = make_job(skip_gram=skip_gram)
    job.inputs[3, 0] = np.nan
    assert np.isnan(run(job)[0])


@both_models
def test_windows_cross_batch_edges(skip_gram):
    assert_matches_twin(native, make_job(4, size=4500, skip_gram=skip_gram, begin_rate=0.005))


@both_models
@pytest.mark.parametrize("step", [1, 7, 2049])
def test_chunk_edges_change_nothing(skip_gram, step):
    whole, cut = (
        make_job(size=5000, skip_gram=skip_gram, begin=0, end=5000, end_rate=0.02) for _ in "ab"
    )
    expected = native(whole)
    found = np.zeros(5)
    for cut.begin, cut.end in pairwise([*range(0, 5000, step), 5000]):
        found += native(cut)
    np.testing.assert_array_equal(cut.inputs, whole.inputs)
    np.testing.assert_array_equal(cut.outputs, whole.outputs)
    assert found == pytest.approx(expected, rel=1e-5)


def test_windows_stop_at_line_ends():
    ids = np.int32([0, 1, core.LINE_END, 2, core.LINE_END, 3, core.UNKNOWN, 4] * 20)
    ids = np.insert(ids, range(8, len(ids), 8), core.LINE_END)
    always = np.full(9, 2**32 - 1, np.uint32)
    job = make_job(ids=ids, begin=0, end=len(ids), keep_up_to=always, window=50)
    before = job.inputs.copy()
    assert native(job)[1] == 4 * 20
    assert (job.inputs != before).any(axis=1).tolist()[:5] == [True, True, False, True, True]


def test_skip_gram_takes_each_pair_as_often_as_word2vec_does():
    """A pair at distance d has the chance (window + 1 - d) / window, on either side."""
    window, lines = 5, 5000
    line = np.arange(2 * window + 1)
    job = make_job(words=len(line), ids=np.tile(np.int32([*line, core.LINE_END]), lines))
    job.begin, job.end = 0, len(job.ids)
    job.keep_up_to = np.full(len(line), 2**32 - 1, np.uint32)
    job.noise = core.alias_table(1.0 * (line == window))  # So the middle word has no negatives.
    job.inputs[:] = job.outputs[:] = 0
    job.outputs[window, 0] = 1
    job.negatives, job.begin_rate, job.end_rate = 1, 1e-7, 1e-7
    # Only the middle word's windows are trained, and each pair moves its context by half the rate.
    for middle in range(window, len(job.ids), len(line) + 1):
        job.begin, job.end = middle, middle + 1
        native(job)
    chances = job.inputs[:, 0] / (0.5e-7 * lines)
    expected = (window + 1 - abs(line - window)) / window * (line != window)
    np.testing.assert_allclose(chances, expected, atol=0.025)


def test_ctrl_c_while_the_arguments_are_checked(monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    job = make_job(hs=True)
    monkeypatch.setattr(np, "max", interrupted)
    for _ in range(50):
        with pytest.raises(KeyboardInterrupt):
            native(job)


def test_a_stopped_kernel_trains_nothing():
    job = make_job()
    before = job.inputs.copy()
    arguments = {name: value for name, value in vars(job).items() if name not in backends.CHUNK}
    kernel = core.Word2VecKernel(isa="portable", **arguments)
    kernel.stop()
    kernel.train(*(vars(job)[name] for name in backends.CHUNK))
    np.testing.assert_array_equal(job.inputs, before)


@pytest.mark.parametrize(
    "changes",
    [
        {"ids": np.full(260, 9, np.int32)},
        {"end": 261},
        {"outputs": np.zeros((8, 32), np.float32)},
        {"outputs": None},
        {"inputs": np.zeros((9, 20), np.float32)},
        {"noise": np.uint32([[0, 1, 0, 9]])},
        {"noise": np.uint32([[0, 0, 1, 9]])},
        {"noise": np.uint32([[0, 0, 9, 0]])},
        {"input_scales": np.ones(2, np.float32)},
        {"hs": True, "path_steps": np.full(100, 18, np.uint32)},
        {"hs": True, "path_steps": np.zeros(3, np.uint32)},
        {"window": 0},
    ],
    ids=lambda changes: list(changes)[-1],
)
def test_what_would_reach_outside_the_tables_is_refused(changes):
    with pytest.raises((ValueError, IndexError)):
        native(make_job(**changes))
