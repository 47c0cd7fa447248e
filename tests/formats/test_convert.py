"""`fastvec convert`, with the projector's files and `read_any` behind it."""

from pathlib import Path

import numpy as np
import pytest

from fastvec.cli.main import main
from fastvec.formats.any_file import read_any
from fastvec.formats.model_file import StoredModel, read_model, write_model
from fastvec.formats.projector import write_projector
from fastvec.models.keyedvectors import KeyedVectors

TEXT = "2 2\nthe 0.5 -1.25\ncafé 1e-05 2.0\n".encode()
TABLE = np.float32([[0.5, -1.25], [1e-5, 2]])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_bytes(TEXT)


def convert(arguments):
    return main(["convert", *arguments.split()])


@pytest.mark.parametrize(
    "output", ["a.bin", "a.BIN", "a.vec.gz", "a.kv", "a.model.xz", "a -to glove"]
)
def test_there_and_back(output):
    assert convert(f"in.txt {output}") == 0
    assert convert(f"{output.split()[0]} back.txt") == 0
    assert Path("back.txt").read_bytes() == TEXT


def test_each_format_is_the_one_asked_for():
    for output in ("a.bin", "a.txt -to glove", "a.kv", "a.tsv"):
        assert convert(f"in.txt {output} -limit 1") == 0
    assert Path("a.bin").read_bytes() == b"1 2\nthe " + TABLE[0].tobytes()
    assert Path("a.txt").read_bytes() == b"the 0.5 -1.25\n"
    assert KeyedVectors.load("a.kv")["the"].tolist() == [0.5, -1.25]
    assert Path("a_tensor.tsv").read_bytes() == b"0.5\t-1.25\n"
    assert Path("a_metadata.tsv").read_bytes() == b"the\n"


def test_trained_model_keeps_its_counts():
    arrays = {"vectors": TABLE, "counts": np.array([9, 4]), "output_vectors": -TABLE}
    write_model("trained", StoredModel("Word2Vec", {"window": 5}, [3, "b"], arrays))
    assert convert("trained a.kv -limit 1") == 0
    stored = read_model("a.kv")
    assert (stored.kind, stored.keys, stored.arrays["counts"].tolist()) == (
        "KeyedVectors",
        [3],
        [9],
    )
    assert read_any("trained").vectors.flags.writeable
    assert read_any("in.txt").counts is None


def test_other_encodings():
    Path("in.txt").write_bytes(TEXT.decode().encode("latin1"))
    assert convert("in.txt a.txt -encoding latin1") == 0
    assert Path("a.txt").read_bytes() == TEXT
    assert convert("in.txt a.txt -unicode-errors surrogateescape") == 0
    assert Path("a.txt").read_bytes() == Path("in.txt").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("in.txt a.xyz", 2, "add -to"),
        ("in.txt a.tsv.gz", 2, "uncompressed"),
        ("absent a.bin", 1, "absent: No such file"),
        ("in.txt absent/a.bin", 1, "folder does not exist"),
        ("in.txt a.bin -encoding none", 1, "not a known encoding"),
        ("phrases a.bin", 1, "Phrases file holds no vectors"),
    ],
)
def test_errors(capsys, arguments, status, message):
    write_model("phrases", StoredModel("Phrases", {}, [], {}))
    assert convert(arguments) == status
    assert message in capsys.readouterr().err


def test_projector_labels_keep_their_rows_and_their_text():
    labels = {
        '"new york"': '"new york"',
        "a\tb\r\n": r"a\tb\r\n",
        "": "''",
        "\xa0": r"'\xa0'",
        "\ud800": r"\ud800",
        2024: "2024",
        "007": "007\u2060",
        "1e5": "1e5\u2060",
        "Infinity": "Infinity\u2060",
        "infinity": "infinity",
    }
    write_projector("a", list(labels), np.ones((len(labels), 2)))
    assert Path("a_metadata.tsv").read_bytes().decode().split("\n") == [*labels.values(), ""]


def test_projector_needs_two_dimensions():
    with pytest.raises(ValueError, match="at least 2"):
        write_projector("a", ["word"], [[1]])
