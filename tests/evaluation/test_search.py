"""The native kernels against float64 NumPy twins."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fastvec._native import core
from fastvec.evaluation import cosines, neighbours, scan_threads


def twin_units(table):
    table = np.asarray(table, np.float64)
    lengths = np.linalg.norm(table, axis=-1, keepdims=True)
    return table / np.where(lengths > 0, lengths, 1)


def random_table(rows, width):
    return np.random.default_rng(rows + width).standard_normal((rows, width), np.float32)


@pytest.mark.parametrize("width", [0, 1, 3, 4, 7, 8, 9, 15, 16, 17, 23, 300])
@pytest.mark.parametrize("rows", [0, 1, 2, 5, 9, 64, 301])
def test_cosines_and_unit_rows(rows, width):
    table, queries = random_table(rows, width), random_table(2, width)
    table *= np.resize(np.float32([1, 1e30, 0, 1e-30, 7]), (rows, 1))
    np.testing.assert_allclose(cosines.unit_rows(table), twin_units(table), atol=1e-6)
    expected = twin_units(queries) @ twin_units(table).T
    np.testing.assert_allclose(cosines.cosines(table, queries), expected, atol=1e-6)
    found = np.empty((2, rows), np.float32)
    assert core.fill_cosines(table, cosines.unit_rows(queries), found, 0, portable=True)
    np.testing.assert_allclose(found, expected, atol=1e-6)
    pairs = [cosines.pair_cosine(row, queries[0]) for row in table]
    np.testing.assert_allclose(pairs, expected[0], atol=1e-6)


@pytest.fixture
def on_threads(monkeypatch):
    monkeypatch.setattr(cosines, "_VALUES_PER_WAKING", 40)
    monkeypatch.setattr(cosines, "_VALUES_PER_BLOCK", 100)
    monkeypatch.setattr(cosines, "usable_cores", lambda: 4)


@pytest.mark.parametrize("faulty_row", [0, 500, 998])
def test_threads_cover_the_table_and_report_faults(on_threads, faulty_row):
    table = random_table(999, 20)[:, ::2]
    expected = twin_units(table[:3]) @ twin_units(table).T
    np.testing.assert_allclose(cosines.cosines(table, table[:3]), expected, atol=1e-6)
    table[faulty_row, 0] = np.inf
    with pytest.raises(ValueError, match="NaN or infinity"):
        cosines.cosines(table, table[1:2])
    with pytest.raises(ValueError, match="NaN or infinity"):
        cosines.pair_cosine(table[faulty_row], 0 * table[1])


def test_many_callers_share_the_threads(on_threads):
    table = random_table(200, 9)
    with ThreadPoolExecutor(20) as callers:
        found = list(callers.map(lambda row: cosines.cosines(table, row[np.newaxis]), table))
    np.testing.assert_allclose(np.vstack(found), twin_units(table) @ twin_units(table).T, atol=1e-6)


@pytest.mark.unsanitized
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_scans_work_in_a_forked_child_and_at_exit():
    script = """if True:
        import atexit, os, numpy
        from fastvec.evaluation.cosines import cosines
        table = numpy.ones((40_000, 64), "float32")
        def scan(): print(cosines(table, table[:1]).sum(), flush=True)
        scan()
        if not os.fork():
            scan()
            os._exit(0)
        os.wait()
        atexit.register(scan)
    """
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"40000.0"] * 3


@pytest.mark.parametrize("count", [1, 2, 10, 500])
def test_best_of_prefers_earlier_rows_among_ties(count):
    scores = np.random.default_rng(0).integers(-9, 9, 300).astype(np.float32)
    order = [row + 5 for row in np.argsort(-scores, kind="stable") if row % 2]
    found = neighbours.best_of(scores, count, list(range(5, 305, 2)), first_row=5)
    assert [row for row, _ in found] == order[:count]


def test_nearest_across_blocks(monkeypatch):
    monkeypatch.setattr(neighbours, "_QUERIES_PER_BLOCK", 7)
    monkeypatch.setattr(neighbours, "_ROWS_PER_BLOCK", 150)
    table = random_table(400, 9)
    scores = twin_units(table[:20]) @ twin_units(table).T
    found = neighbours.nearest(table, table[:20], 6, np.arange(20).reshape(-1, 1))
    assert [[row for row, _ in best] for best in found] == np.argsort(-scores)[:, 1:7].tolist()


def twin_scores(rule, a, b, c, k):
    if rule == "add":
        return b - a + c
    if rule == "multiply":
        return (1 + b) / 2 * (1 + c) / 2 / ((1 + a) / 2 + k)
    return (b - a - k) * abs(b - a - k) / np.maximum(2 - 2 * c, 1e-12)


@pytest.mark.parametrize("rule", ["add", "multiply", "direction"])
def test_combinations_across_blocks(rule):
    table, labels = random_table(5000, 9), np.arange(5000) % 50
    triples = np.random.default_rng(0).integers(0, 50, (80, 3))
    constants = np.linspace(0.01, 0.5, 80, dtype=np.float32)
    units = twin_units(table)
    scores = twin_scores(rule, *(units[triples.T] @ units.T), constants[:, np.newaxis])
    scores[(labels == triples[:, :, np.newaxis]).any(axis=1)] = -np.inf
    queries = neighbours.Combination(cosines.unit_rows(table[:50]), triples, rule, constants)
    best = neighbours.best_combined(table, queries, 3, triples, labels)
    np.testing.assert_array_equal(best.rows, np.argsort(-scores)[:, :3])
    np.testing.assert_allclose(best.scores, -np.sort(-scores)[:, :3], rtol=1e-4)


def test_the_binding_checks_shapes_and_ranges():
    table, best = random_table(2, 3), neighbours.Shortlists.empty(1, 1)
    terms, k = np.array([[0, 1, 2]]), np.zeros(1, np.float32)
    lists = best.scores, best.rows, terms
    for misfit in (
        lambda: core.fill_cosines(table, table, table[:1], 0),
        lambda: core.fill_cosines(table, table, table, 2),
        lambda: core.fill_cosines(table, table, table, -1),
        lambda: core.pair_cosine(table[0], table[0, :2]),
        lambda: core.fill_unit_rows(table, table[:1]),
        lambda: core.offer_scores(*lists, table, 0),
        lambda: core.offer_scores(*lists, table, 0, None, terms, k),
        lambda: core.offer_scores(*lists, table, 0, None, terms // 2),
        lambda: core.offer_scores(*lists, table, 0, None, terms // 2, k[:0]),
        lambda: core.offer_scores(*lists, table, 0, None, terms // 2, k, "divide"),
        lambda: core.offer_scores(*lists, table[:1], 0, terms[0, :2]),
    ):
        with pytest.raises(ValueError):
            misfit()


@pytest.mark.unsanitized
def test_work_that_a_pool_took_but_reported_as_refused_is_waited_for(monkeypatch):
    """A pool that cannot start a thread raises, but its other threads still get the work."""
    has_begun, done = threading.Event(), []

    def work(block):
        has_begun.set()
        time.sleep(0.05)
        done.append(block)

    class FullPool(ThreadPoolExecutor):
        def submit(self, *task):
            super().submit(*task)
            has_begun.wait()
            raise RuntimeError("can't start new thread")

    with FullPool(1) as pool:
        monkeypatch.setattr(scan_threads, "_helpers", lambda _: pool)
        scan_threads.share_blocks(work, [slice(5)], 2)
        assert done == [slice(5)]
