import contextlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import gensim.models
import numpy as np
import pytest

from fastvec import KeyedVectors, Word2Vec, _progress
from fastvec.cli import word2vec as command
from fastvec.cli.main import main
from fastvec.evaluation.classes import word_classes

TEXT = "the cat sat on the mat\nthe café sat\n" * 5 + "rare\n"
COUNTS = "</s> 11\nthe 15\nsat 10\ncafé 5\nmat 5\non 5\ncat 5\n"
KEYS = COUNTS.split()[::2]
HANG_SECONDS = 120
needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs terminals and signals")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath), prepend=os.pathsep)
    Path("text").write_bytes(TEXT.encode())


def run(line):
    return main(["word2vec", *line.split()])


def train(flags="", corpus="text"):
    assert run(f"-train {corpus} -output out -size 3 -threads 1 {flags}") == 0
    return Path("out").read_bytes()


def start(line, **streams):
    return subprocess.Popen([sys.executable, "-m", "fastvec", "word2vec", *line.split()], **streams)


@pytest.fixture
def models(monkeypatch):
    made = []

    def record(**settings):
        made.append(Word2Vec(**settings))
        return made[-1]

    monkeypatch.setattr(command, "Word2Vec", record)
    return made


def test_the_c_tools_layouts(capsys):
    rows = "".join(rf"{key} (-?\d+\.\d{{6}} ){{3}}\n" for key in KEYS)
    assert re.fullmatch(f"7 3\n{rows}", train().decode())
    assert capsys.readouterr().out == "Vocab size: 7\nWords in train file: 56\n"
    as_text = gensim.models.KeyedVectors.load_word2vec_format("out")
    rows = "".join(f"{key} .{{12}}\n" for key in KEYS)
    assert re.fullmatch(f"7 3\n{rows}".encode(), train("-binary 1"), re.DOTALL)
    as_binary = gensim.models.KeyedVectors.load_word2vec_format("out", binary=True)
    np.testing.assert_allclose(as_text.vectors, as_binary.vectors, atol=1e-6)


def test_each_row_is_its_words_vector(models):
    train("-binary 1")
    np.testing.assert_array_equal(
        KeyedVectors.load_word2vec_format("out")[KEYS[1:]], models[0].wv[KEYS[1:]]
    )


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ("", {"vector_size": 100, "window": 5, "epochs": 5, "min_count": 5, "sg": 0, "hs": 0}),
        ("", {"negative": 5, "alpha": 0.05, "sample": 1e-3, "workers": Word2Vec().workers}),
        ("-cbow 0 -threads -1", {"sg": 1, "alpha": 0.025, "workers": Word2Vec().workers}),
        ("--size 7 -window 2 -iter 3", {"vector_size": 7, "window": 2, "epochs": 3}),
        ("-hs 1 -negative 0 -sample 1e-5", {"hs": 1, "negative": 0, "sample": 1e-5}),
        ("-alpha 0.5 -min-count 1", {"alpha": 0.5, "min_alpha": 5e-5, "min_count": 1}),
        ("-threads 20 -seed 3", {"workers": 20, "seed": 3}),
        ("-size 7 -cbow 0 --size 9 -cbow 1", {"vector_size": 7, "sg": 1}),
    ],
)
def test_flags_and_defaults(models, flags, settings):
    assert run(f"-train text {flags}") == 0
    assert {name: getattr(models[0], name) for name in settings} == settings


def test_a_saved_vocabulary_gives_the_same_vectors():
    assert run("-train text -save-vocab counts") == 0
    assert Path("counts").read_bytes() == COUNTS.encode()
    assert train("-read-vocab counts") == train()


def test_a_vocabulary_that_is_read_is_sorted_and_trimmed():
    Path("given").write_text("cat 6\nrare 1\nthe 20\nunseen 6\n")
    train("-read-vocab given -save-vocab counts")
    assert Path("counts").read_text() == "</s> 0\nthe 20\ncat 6\nunseen 6\n"


def test_a_cap_keeps_the_commonest_words():
    train("-max-vocab 2 -save-vocab counts")
    assert Path("counts").read_text() == "</s> 11\nthe 15\nsat 10\n"


def test_the_line_end_key_in_the_text_is_the_first_row(models):
    Path("text").write_text("a </s> a <unk> a\n" * 5)
    train("-binary 1")
    written = KeyedVectors.load_word2vec_format("out")
    assert written.index_to_key == ["</s>", "a", "<unk>"]
    np.testing.assert_array_equal(written["</s>"], models[0].wv["</s>"])


def test_encodings_and_normalising():
    expected = train()
    Path("latin").write_bytes(TEXT.encode("latin-1"))
    assert train(corpus="latin") == expected.decode().encode("latin-1")
    assert train("-encoding latin-1", "latin") == expected
    Path("prose").write_bytes(TEXT.title().replace(" ", ", ").encode("utf-16"))
    assert train("-encoding utf-16 -normalize 1", "prose") == expected


def test_classes():
    rows = [line.split() for line in train("-classes 2").decode().splitlines()]
    assert [word for word, _ in rows] == KEYS
    assert {number for _, number in rows} <= {"0", "1"}
    vectors = np.float32([[1, 0], [0, 1], [0.1, 1], [1, 0.1], [2, 0], [0, 2]])
    assert word_classes(vectors, 2).tolist() == [0, 1, 1, 0, 0, 1]
    assert word_classes(vectors[:2], 5).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("-train gone -output out", 1, "gone: no such file"),
        ("-train gone -read-vocab counts -save-vocab out", 1, "gone: no such file"),
        ("-train empty -output out", 1, "empty holds no words"),
        ("-train empty -read-vocab counts -output out", 1, "empty holds no words"),
        ("-train text -output out -min-count 99", 1, "no word is left"),
        ("-train text -output out -read-vocab text", 1, "text: row 1"),
        ("-train wide -output out", 1, "-encoding"),
        ("-train latin -output out -normalize 1", 1, "-encoding"),
        ("-train text -output out -encoding klingon", 1, "klingon"),
        ("-train unknown://text -output out", 1, "unknown"),
        ("-train text -output out -alpha 500 -sample 0 -iter 50", 1, "lower alpha"),
        ("-train text -output text", 2, "named twice"),
        ("-train . -output text", 2, "named twice"),
        ("-train text -output out -save-vocab out", 2, "named twice"),
        ("-train text -si 5", 2, "-si"),
        ("-train text -size", 2, "-size"),
        ("-train text -size many", 2, "not a number"),
        ("-train text -window 0", 2, "-window"),
        ("-train text -threads 0", 2, "-threads"),
        ("-train text -alpha nan", 2, "-alpha"),
        ("-train text -negative 0", 2, "nothing to train"),
        ("-output out", 2, "-train"),
    ],
)
def test_an_error_is_one_line_and_writes_nothing(capsys, line, status, message):
    Path("empty").write_text(" \n")
    Path("counts").write_bytes(COUNTS.encode())
    Path("wide").write_bytes(TEXT.encode("utf-16"))
    Path("latin").write_bytes(TEXT.encode("latin-1"))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run(f"-debug 0 {line}") == status
    (error,) = capsys.readouterr().err.splitlines()
    assert error.startswith("fastvec: ") and message in error
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("flags", ["-output gone/out", "-output .", "-save-vocab gone/counts"])
def test_outputs_are_checked_before_reading(models, flags):
    assert run(f"-train text {flags}") == 1
    assert not models


def test_a_failed_write_leaves_the_old_output(monkeypatch, capsys):
    old = train()

    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "replace", fail)
    assert run("-train text -output out") == 1
    assert capsys.readouterr().err.endswith("fastvec: out: No space left on device\n")
    assert Path("out").read_bytes() == old
    assert sorted(path.name for path in Path().iterdir()) == ["out", "text"]


def test_help(capsys):
    with pytest.raises(SystemExit, match="0"):
        run("")
    assert "examples:" in capsys.readouterr().out
    assert main([]) == 0
    assert "word2vec" in capsys.readouterr().out
    assert main(["word2vek"]) == 2


def test_progress_in_a_log(capsys, monkeypatch):
    monkeypatch.setattr(_progress, "_SECONDS_BETWEEN_LINES", 0)
    train()
    log = capsys.readouterr().err
    assert "\r" not in log
    assert re.search(r"Training: 46 tokens, .* tokens/s, loss .*, 20% done, \d+ s left\n", log)
    train("-debug 1")
    assert capsys.readouterr() == ("Vocab size: 7\nWords in train file: 56\n", "")
    train("-debug 0")
    assert capsys.readouterr() == ("", "")


@needs_posix
@pytest.mark.parametrize("size", [(24, 100), (0, 0)])
def test_a_pipe_in_and_a_bar_on_a_terminal(size):
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, size)
    line = "-train - -output piped -size 3 -threads 1"
    with start(line, stdin=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        process.stdin.write(TEXT.encode())
        process.stdin.close()
        shown = b""
        with os.fdopen(screen, "rb", 0) as file, contextlib.suppress(OSError):  # The end is EIO.
            while more := file.read(4096):
                shown += more
    assert re.search(r"\rTraining 100%\|.*tokens/s, loss \d.* left", shown.decode())
    assert Path("piped").read_bytes() == train()


@needs_posix
def test_ctrl_c():
    line = "-train text -output out -iter 2000000000 -debug 1"
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # Or it may be ignored.
    with start(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        signal.signal(signal.SIGINT, previous)
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            error = process.communicate(timeout=HANG_SECONDS)[1]
        finally:
            process.kill()
    assert (process.returncode, error) == (130, b"fastvec: interrupted\n")
    assert not Path("out").exists()


def test_a_vocabulary_saved_into_the_corpus_folder_is_not_trained_on():
    Path("texts").mkdir()
    Path("texts/text").write_bytes(TEXT.encode())
    assert train("-sample 0 -save-vocab texts/counts", "texts") == train("-sample 0")
