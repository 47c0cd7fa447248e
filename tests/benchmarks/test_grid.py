import subprocess
import sys
from collections import Counter
from itertools import chain

import numpy as np
import pytest

from benchmarks.grid import inputs, results, scores
from benchmarks.grid.__main__ import main
from benchmarks.grid.one_run import write_lines
from benchmarks.native import ROOT
from fastvec import KeyedVectors

pytestmark = [
    pytest.mark.unsanitized,
    pytest.mark.skipif(sys.platform == "win32", reason="the benchmarks need POSIX"),
]


def record(path, job, trainer, seconds, interface="file", repeat=0, latency=50, **task):
    task = {"corpus": "text", "workers": 2} | task
    run = results.Run(job, trainer, interface, repeat, task, seconds, 9, [latency], {"Analogy": 40})
    results.append(path, run)


def report(path, capsys, *flags):
    main(["report", str(path), *flags])
    return capsys.readouterr().out


def test_a_tiny_cell_is_run_resumed_and_reported(tmp_path, capsys):
    corpus, path = tmp_path / "text", tmp_path / "runs.jsonl"
    write_lines(inputs.walks(60_000), corpus)
    line = ["run", str(path), "--corpus", str(corpus), "--jobs", "small/ppmi-svd"]
    line += ["--interfaces", "command", "--without", "SciPy-ARPACK", "--glove", "absent"]
    command = [sys.executable, "-m", "benchmarks.grid", *line, "--repeats", "1"]
    said = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stderr
    assert "skipping Stanford: absent not found" in said
    main([*line, "--repeats", "2", "--peer-repeats", "1"])

    runs = results.read(path)["small/ppmi-svd"]
    assert {key: len(each) for key, each in runs.items()} == {
        ("fastvec", "command"): 2,
        ("SciPy-PROPACK", "file"): 1,
    }
    assert len(path.read_text().splitlines()) == 3
    assert all(each[0].scores["Held-out"] > 0.55 for each in runs.values())
    assert "| small/ppmi-svd | SciPy-PROPACK |" in report(path, capsys)


def test_each_cell_has_its_best_peer_and_file_peers_pay_for_writing(tmp_path, capsys):
    path = tmp_path / "runs.jsonl"
    for interface in ("file", "iterator", "list", "command"):
        record(path, "large/skip-gram", "fastvec", 2, interface)
    record(path, "large/skip-gram", "gensim", 20)
    record(path, "large/skip-gram", "pSGNScc", 8)
    record(path, "large/skip-gram", "writing", 1, "iterator")
    record(path, "large/skip-gram", "gensim", 5, "list")
    text = report(path, capsys)
    assert "| pSGNScc | 4.0x | 4.5x | **2.5x (gensim)** | 4.0x | 2.00 / 8.00 |" in text
    assert "Cells under 3x: 1 of 4. The worst:\n\n- large/skip-gram, list: 2.50x gensim" in text


def test_replaced_runs_and_those_of_other_settings_are_not_counted(tmp_path):
    path = tmp_path / "runs.jsonl"
    record(path, "job", "gensim", 9, epochs=1)
    for seconds, repeat in ((1, 0), (2, 1), (3, 0)):
        record(path, "job", "fastvec", seconds, repeat=repeat, epochs=2)
    ((key, runs),) = results.read(path)["job"].items()
    assert (key, [run.seconds for run in runs]) == (("fastvec", "file"), [3])


def test_cores_recipes_and_the_chart(tmp_path, capsys):
    path = tmp_path / "runs.jsonl"
    record(path, "headline/skip-gram", "fastvec", 10)
    record(path, "headline/skip-gram", "fastvec", 20, repeat=1, latency=230)
    record(path, "headline/skip-gram", "gensim", 100, latency=230)
    record(path, "recipe/quick", "fastvec", 4)
    text = report(path, capsys, "--cores")
    assert "| gensim | 1 | 100.0 | 6.7x |  |  | 100.0 (1) | 5.0x |" in text
    assert "| quick | 1 | 4.00 | 4% |" in text

    pytest.importorskip("matplotlib")
    main(["chart", str(path), str(tmp_path / "chart.svg")])
    assert "100 s, 6.7× as long" in (tmp_path / "chart.svg").read_text("utf8")


def test_a_vocabulary_is_grown_to_the_size_asked_for():
    sentences = [["a", "b", "a", str(number)] for number in range(50)]
    grown = list(inputs.with_vocabulary(sentences, 120))
    assert [len(sentence) for sentence in grown] == [4] * 50
    assert len(Counter(chain.from_iterable(grown))) == 120


def test_scores_without_a_test_set_tell_good_vectors_from_random_ones(tmp_path):
    nodes, random = np.arange(1000), np.random.default_rng(0)
    communities = nodes // inputs.COMMUNITY_NODES
    good, noise = KeyedVectors(10), KeyedVectors(10)
    good.add_vectors(list(map(str, nodes)), np.eye(10)[communities])
    noise.add_vectors(good.index_to_key, random.normal(size=(1000, 10)))
    assert scores.community_score(good) == 1
    assert scores.community_score(noise) == pytest.approx(0.1, abs=0.02)

    lines = (random.choice(nodes[communities == line % 10], 20) for line in range(200))
    write_lines((map(str, line) for line in lines), held_out := tmp_path / "held-out")
    assert scores.held_out_score(good, held_out) == pytest.approx(0.95, abs=0.02)
    assert scores.held_out_score(noise, held_out) == pytest.approx(0.5, abs=0.02)
