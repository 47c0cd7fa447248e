"""Sparse vectors answer as the same rows do when they are dense."""

import json

import numpy as np
import pytest
from scipy import sparse

from fastvec import KeyedVectors, evaluation
from fastvec.cli.main import main
from fastvec.models import _sparse_rows
from fastvec.models.sparse_vectors import SparseVectors

RANDOM = np.random.default_rng(0)
KEYS = [*(f"w{row}" for row in range(58)), "W1", "zero"]
CONTEXTS = [f"c{column}" for column in range(45)]
TABLE = (RANDOM.standard_normal((60, 45)) * (RANDOM.random((60, 45)) < 0.6)).astype(np.float32)
TABLE[-1] = 0
QUESTIONS = [RANDOM.choice(KEYS[:58], 3, replace=False).tolist() for _ in range(40)]


def both(table=TABLE):
    counts = np.arange(60, 0, -1)
    ours = SparseVectors.from_scipy(sparse.csr_array(table), KEYS, CONTEXTS, counts)
    return ours, KeyedVectors.from_arrays(KEYS, table, counts)


def assert_same(ours, expected):
    if isinstance(expected, list | tuple):
        assert len(ours) == len(expected)
        for pair in zip(ours, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, str):
        assert ours == expected
    else:
        np.testing.assert_allclose(ours, expected, atol=1e-5)


@pytest.mark.parametrize(
    "ask",
    [
        lambda wv: (wv["w3"], wv[["w3", 7]], wv.get_vector("w3", norm=True), wv.norms, list(wv)),
        lambda wv: wv.most_similar("w3"),
        lambda wv: wv.most_similar(["w1", ("w2", 0.5), TABLE[9]], ["w4"], topn=99),
        lambda wv: wv.most_similar("w3", topn=None, clip_start=5, clip_end=40),
        lambda wv: wv.most_similar("w3", clip_start=2, clip_end=9),
        lambda wv: wv.most_similar("w3", clip_start=90),
        lambda wv: (wv.most_similar(3, restrict_vocab=7), wv.most_similar("w3", topn=0)),
        lambda wv: wv.most_similar_batch([*KEYS[:40], TABLE[2]], 3, restrict_vocab=50),
        lambda wv: (wv.similar_by_word("w8"), wv.similar_by_vector(TABLE[8])),
        lambda wv: (wv.similarity("w1", "w2"), wv.similarity("w1", "zero"), wv.distance(1, 2)),
        lambda wv: (wv.distances("w1"), wv.distances(TABLE[4], ["w9", "w2"])),
        lambda wv: wv.get_mean_vector(["w1", "unknown", 99, "w2", "w1"], [1, 2, 3, 4, 5], False),
        lambda wv: wv.n_similarity(["w1", "w2"], ["w3", "unknown"]),
        lambda wv: (wv.rank("w1", "w2"), wv.doesnt_match(KEYS[:5])),
        lambda wv: wv.most_similar_to_given("w1", KEYS[2:9]),
        lambda wv: wv.wmdistance(KEYS[:3], KEYS[2:6]),
        lambda wv: wv.get_vecattr("w2", "count"),
    ],
)
def test_queries(ask):
    assert_same(*map(ask, both()))


def test_unknown_keys_and_dense_only_methods(tmp_path):
    wv, _ = both()
    with pytest.raises(KeyError, match="'w99' not present"):
        wv.most_similar("w99")
    for needs_dense in (wv.get_normed_vectors, lambda: wv.save_word2vec_format(tmp_path / "out")):
        with pytest.raises(TypeError, match="to_dense"):
            needs_dense()


def test_edits_are_seen_and_checked():
    wv, _ = both()
    wv.vectors = sparse.csr_array(abs(TABLE))
    assert_same(wv.most_similar("w1"), both(abs(TABLE))[1].most_similar("w1"))
    wv.vectors.data[-1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        wv.most_similar("w1")
    wv.vectors = TABLE
    with pytest.raises(ValueError, match="CSR"):
        wv.most_similar("w1")


@pytest.mark.parametrize("is_signed", [False, True])
def test_cosmul_moves_cosines_only_if_they_can_be_negative(is_signed):
    wv, dense = both(TABLE if is_signed else abs(TABLE))
    a, b, c = (1 - dense.distances(key) / (1 + is_signed) for key in ("w1", "w2", "w3"))
    scores = wv.most_similar_cosmul(["w2", "w3"], ["w1"], topn=None)
    np.testing.assert_allclose(scores, b * c / (a + 0.01), rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("function", ["most_similar", "most_similar_cosmul"])
@pytest.mark.parametrize("table", [TABLE, TABLE.clip(min=0)])
@pytest.mark.parametrize("most_cosines", [600, 10**6])
def test_analogies_are_answered_as_queries_are(
    tmp_path, monkeypatch, function, table, most_cosines
):
    monkeypatch.setattr(_sparse_rows, "_MOST_COSINES", most_cosines)
    monkeypatch.setattr(_sparse_rows, "_CANDIDATES_PER_BLOCK", 25)
    wv, lines = both(table)[0], []
    for name, place in (("best", 0), ("second", 1)):
        lines.append(f": {name}")
        for a, b, c in QUESTIONS:
            lines.append(f"{a} {b} {c} {getattr(wv, function)([b, c], [a])[place][0]}")
    (path := tmp_path / "questions").write_text("\n".join(lines))
    share, (best, second, _) = wv.evaluate_word_analogies(path, None, False, False, function)
    assert (share, len(best["correct"]), len(second["incorrect"])) == (0.5, 40, 40)
    solver = "3CosAdd" if function == "most_similar" else "3CosMul"
    score = evaluation.evaluate_analogies(wv, path, solver, case_insensitive=False)
    assert [section.correct for section in score.sections] == [40, 0]


@pytest.mark.parametrize(
    "settings", [{}, {"restrict_vocab": 40}, {"dummy4unknown": True}, {"case_insensitive": False}]
)
def test_scores_equal_those_of_dense_vectors(tmp_path, settings):
    wv, dense = both()
    lines = [f"{a} {b} {c} {dense.most_similar([b, c], [a])[0][0]}" for a, b, c in QUESTIONS]
    path = tmp_path / "set"
    path.write_text("\n".join([": one", *lines, ": two", "w1 w2 w3 unknown", "W4 w5 w6 w7"]))
    expected = dense.evaluate_word_analogies(path, **settings)
    assert wv.evaluate_word_analogies(path, **settings) == expected
    pairs = [f"{a}\t{b}\t{rating}" for rating, (a, b, _) in enumerate(QUESTIONS)]
    path.write_text("\n".join([*pairs, "W1\tw7\t3", "w1\tunknown\t2"]))
    assert_same(*(vectors.evaluate_word_pairs(path, **settings) for vectors in (wv, dense)))


@pytest.fixture
def evaluate(tmp_path, monkeypatch, capsys):
    """Run `fastvec evaluate` beside a set of each kind. Returns its status, reports and errors."""
    monkeypatch.chdir(tmp_path)
    wv, dense = both()
    wv.save("sparse")
    dense.save("dense")
    dense.vectors_for_all(KEYS[10:]).save("fewer")
    files = {
        "analogies": [
            f"{a} {b} {c} {dense.most_similar([b, c], [a])[0][0]}" for a, b, c in QUESTIONS
        ],
        "pairs": [f"{a} {b} {rating}" for rating, (a, b, _) in enumerate(QUESTIONS)],
        "choices": [" ".join(KEYS[first : first + 5]) for first in range(5, 50)],
        "groups": [f"{key} group{row % 3}" for row, key in enumerate(KEYS[:40])],
    }
    for name, lines in files.items():
        (tmp_path / name).write_text("\n".join(lines))

    def run(line):
        status = main(["evaluate", *line.split(), "-json", "-totals"])
        output, errors = capsys.readouterr()
        return status, json.loads(output), errors

    return run


@pytest.mark.parametrize("more", ["", "-restrict-vocab 45", "fewer"])
def test_the_command_scores_sparse_vectors_as_dense_ones(evaluate, more):
    status, reports, _ = evaluate(f"sparse dense analogies pairs choices groups {more} -relations")
    ours, expected = ([r for r in reports if r["model"] == name] for name in ("sparse", "dense"))
    assert (status, len(ours)) == (0, 5)
    for report, twin in zip(ours, expected, strict=True):
        assert report.keys() == twin.keys()
        for name in report.keys() - {"model"}:
            assert_same(report[name], twin[name])


def test_what_needs_dense_vectors_says_so(evaluate):
    status, reports, errors = evaluate("sparse analogies -solver RD,3CosAdd")
    assert (status, [report["solver"] for report in reports]) == (1, ["3CosAdd"])
    assert "RD needs dense vectors" in errors
    with pytest.raises(TypeError, match="to_dense"):
        evaluation.fit_relation(both()[0], [("w1", "w2")])
    with pytest.raises(ValueError, match=r"use SparseVectors\.load"):
        KeyedVectors.load("sparse")


@pytest.mark.parametrize("wv", both(), ids=["sparse", "dense"])
def test_bad_arguments_are_named(wv):
    with pytest.raises(ValueError, match="keys_list is empty"):
        wv.most_similar_to_given("w1", [])
    for limit in (-1, 2.5):
        with pytest.raises(ValueError, match="restrict_vocab"):
            wv.most_similar("w1", restrict_vocab=limit)


def test_to_dense_keeps_inner_products():
    dense = both()[0].to_dense(["unknown", *KEYS[::-1]])  # More keys than dimensions.
    assert dense.index_to_key == KEYS[::-1] and dense.get_vecattr("w0", "count") == 60
    np.testing.assert_allclose(dense[KEYS] @ dense[KEYS].T, TABLE @ TABLE.T, atol=1e-3)
    assert not len(both()[0].to_dense(["unknown"]))


def test_top_contexts():
    best = np.argsort(-TABLE[4])[:3]
    assert both()[0].top_contexts("w4", 3) == [(CONTEXTS[at], TABLE[4, at]) for at in best]


def test_repeated_entries_add_up():
    matrix = sparse.csr_array(([1.0, 2, 4], [1, 1, 0], [0, 3, 3]), (2, 2))
    assert SparseVectors.from_scipy(matrix, "ab").norms.tolist() == [5, 0]


@pytest.mark.parametrize("mmap", [None, "r"])
def test_round_trip(tmp_path, mmap):
    wv, _ = both()
    wv.set_vecattr("w2", "note", "kept")
    wv.save(tmp_path / "wv")
    loaded = SparseVectors.load(tmp_path / "wv", mmap)
    assert loaded.most_similar("w1") == wv.most_similar("w1")
    assert loaded.context_keys == CONTEXTS
    assert (loaded.get_vecattr("w2", "count"), loaded.get_vecattr("w2", "note")) == (58, "kept")


def test_cosmul_gives_no_credit_for_pointing_away():
    wv = SparseVectors.from_scipy(sparse.csr_array(np.eye(3)), "abc", "xyz")
    scores = wv.most_similar_cosmul([wv["a"] - wv["b"]], topn=None)
    assert (scores > 0).tolist() == [True, False, False]
