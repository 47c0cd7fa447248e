import io
import json

import pytest

from fastvec.cli.main import main

VECTORS = b"6 3\n</s> 0 0 -1\nman 1 0 0\nwoman 0 1 0\nking 1 0 1\nqueen 0 1 1\ncaf\xe9 -1 0 0\n"
QUESTIONS = b": royal\nMan Woman King Queen\nman woman king </s>\n: rare\nman woman duke duchess\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsysbinary):
    """Run a command on the vectors, and return its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "v.txt").write_bytes(VECTORS)
    (tmp_path / "questions").write_bytes(QUESTIONS)
    (tmp_path / "pairs").write_text("man,king,7\nman,woman,2\nking,queen,5\nman,duke,3\n")

    def run(command, *arguments, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return main([command, "v.txt", *arguments]), *capsysbinary.readouterr()

    return run


def test_distance(run):
    status, output, _ = run("distance", stdin=b"man\nEXIT\nwoman\n")
    assert status == 0
    assert output.split(b"\n") == [
        b"Enter word or sentence (EXIT to break): ",
        b"Word: man  Position in vocabulary: 1",
        b"",
        b" " * 46 + b"Word       Cosine distance",
        b"-" * 72,
        b"%50s\t\t0.707107" % b"king",
        *(b"%50s\t\t0.000000" % word for word in (b"</s>", b"woman", b"queen")),
        b"%50s\t\t-1.000000" % b"caf\xe9",
        b"Enter word or sentence (EXIT to break): ",
    ]


def test_distance_takes_any_bytes_and_stops_at_the_end_of_input(run):
    status, output, _ = run("distance", stdin=b"\ncaf\xe9  duke\r\n")
    assert status == 0
    assert b"caf\xe9  Position in vocabulary: 5" in output
    assert b"duke  Position in vocabulary: -1\nOut of dictionary word!" in output


def test_word_analogy(run):
    _, output, _ = run("word-analogy", stdin=b"man woman\nman woman king\n</s> man king")
    assert b"Only 2 words" in output
    assert output.split(b"-" * 72)[1].split()[0] == b"queen"
    assert b"</s>  Position in vocabulary: 0" in output
    assert b"\t-" not in output


def test_compute_accuracy(run):
    totals = b"Total accuracy: 50.00 %   Semantic accuracy: 50.00 %   Syntactic accuracy: 0.00 % "
    assert run("compute-accuracy", stdin=QUESTIONS)[1].splitlines() == [
        b"royal:",
        b"ACCURACY TOP1: 50.00 %  (1 / 2)",
        totals,
        b"rare:",
        b"ACCURACY TOP1: 0.00 %  (0 / 0)",
        totals,
        b"Questions seen / total: 2 3   66.67 % ",
    ]
    assert b"total: 1 3" in run("compute-accuracy", "4", stdin=QUESTIONS)[1]
    assert run("compute-accuracy")[0] == 1


def test_evaluate_prints_a_table(run):
    rows = [line.split() for line in run("evaluate", "questions", "pairs")[1].decode().splitlines()]
    assert rows[1:] == [
        ["questions", "accuracy", "50.00%", "66.7%", "2/3"],
        ["royal", "accuracy", "50.00%", "100.0%", "2/2"],
        ["rare", "accuracy", "-", "0.0%", "0/1"],
        ["pairs", "Spearman", "1.000", "75.0%", "3/4"],
    ]


def test_evaluate_prints_json(run):
    analogies, pairs = json.loads(run("evaluate", "questions", "pairs", "-json")[1])
    assert (analogies["kind"], analogies["accuracy"], analogies["used"]) == ("analogies", 0.5, 2)
    assert (pairs["kind"], pairs["coverage"]) == ("similarity", 0.75)


def test_evaluate_names_each_set_that_it_cannot_score(run):
    status, _, errors = run("evaluate", "questions", "pairs", "-restrict-vocab", "2")
    assert status == 1
    assert b"questions: none of 3" in errors
    assert b"pairs: only 0 of 4" in errors
