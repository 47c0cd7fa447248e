"""`apply_to_file` and `fastvec word2phrase`."""

import gzip
import io
import re
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastvec import Phrases
from fastvec.cli.main import main
from fastvec.corpus import text_files


@pytest.fixture(scope="module")
def model():
    frozen = Phrases(connector_words={"of"}).freeze()
    frozen.phrasegrams = dict.fromkeys(["a_b", "b_a", "a_a", "é_of_b", "a_of_of_é"], 99.0)
    return frozen


PIECES = ["a ", "b ", "é ", "of ", "x ", "a", "\n", "\r\n", "\r", "\t", "\u00a0", " "]


@given(
    st.lists(st.sampled_from(PIECES), max_size=60)
    | st.lists(st.sampled_from(PIECES[:5]), min_size=40),
    st.sampled_from([3, 4, 7, 16, 1000]),
)
def test_any_blocks_give_the_same_lines(model, tmp_path_factory, pieces, block_bytes):
    text, output = "".join(pieces), tmp_path_factory.getbasetemp() / "joined.txt"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_files, "BLOCK_BYTES", block_bytes)
        model.apply_to_file(io.BytesIO(text.encode()), output)
    lines = re.split("\r\n|\r|\n", text)
    lines = lines if lines[-1] else lines[:-1]
    expected = "".join(" ".join(model[line.split()]) + "\n" for line in lines)
    assert output.read_bytes().decode() == expected


def test_several_files_encodings_and_compression(model, tmp_path):
    files, output = [tmp_path / "one", tmp_path / "two"], tmp_path / "out.gz"
    files[0].write_bytes("é of b a".encode("latin-1"))
    files[1].write_bytes(b"b x\n")
    model.apply_to_file(files, output, encoding="latin-1")
    before = output.read_bytes()
    assert gzip.decompress(before).decode() == "é_of_b a\nb x\n"
    with pytest.raises(UnicodeDecodeError, match="encoding"):
        model.apply_to_file(files, output)
    assert output.read_bytes() == before
    assert len(list(tmp_path.iterdir())) == 3


def test_a_delimiter_that_a_file_would_lose(text_file, tmp_path):
    with pytest.raises(ValueError, match="delimiter"):
        Phrases(delimiter=" ").apply_to_file(text_file, tmp_path / "out")


def word2phrase_twin(sentences, min_count, threshold):
    counts = Counter(word for sentence in sentences for word in sentence)
    tokens = counts.total()
    counts.update(f"{a}_{b}" for sentence in sentences for a, b in pairwise(sentence))
    text = ""
    for sentence in sentences:
        last = None
        for word in sentence:
            joins = (
                last is not None
                and min(counts[last], counts[word]) >= min_count
                and (counts[f"{last}_{word}"] - min_count) * tokens / counts[last] / counts[word]
                > threshold
            )
            text += ("_" if joins else " ") + word
            last = None if joins else word
        text += "\n"
    return text


@pytest.mark.parametrize(("min_count", "threshold"), [(5, 10), (0, 3), (2, 0)])
def test_word2phrase(sentences, text_file, tmp_path, capsys, min_count, threshold):
    output = tmp_path / "out"
    flags = ["-min-count", str(min_count), "-threshold", str(threshold), "-debug", "1"]
    assert main(["word2phrase", "-train", str(text_file), "-output", str(output), *flags]) == 0
    assert output.read_bytes().decode() == word2phrase_twin(sentences, min_count, threshold)
    assert f"Words in train file: {sum(map(len, sentences))}\n" in capsys.readouterr().out


def test_word2phrase_reads_a_pipe_and_passes_bytes_through(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"caf\xe9 noir\n\n" * 9 + b"end")))
    output = tmp_path / "out"
    assert main(["word2phrase", "-train", "-", "-output", str(output), "-threshold", "0.1"]) == 0
    assert output.read_bytes() == b" caf\xe9_noir\n\n" * 9 + b" end\n"


def test_word2phrase_does_not_overwrite_its_text(text_file):
    assert main(["word2phrase", "-train", str(text_file), "-output", str(text_file)]) == 2


def test_word2phrase_normalises(tmp_path):
    text, output = tmp_path / "text", tmp_path / "out"
    text.write_text("New York!\n" * 9 + "The End.")
    flags = ["-normalize", "1", "-threshold", "0.1"]
    assert main(["word2phrase", "-train", str(text), "-output", str(output), *flags]) == 0
    assert output.read_text() == " new_york\n" * 9 + " the end\n"
