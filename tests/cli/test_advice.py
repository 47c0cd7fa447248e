"""What a newcomer is told after a slip, or before a poor result."""

import io
import sys
from argparse import Namespace
from pathlib import Path

import pytest

from fastvec import Word2Vec
from fastvec.cli._hints import hint_at_short_training
from fastvec.cli.main import main

pytestmark = pytest.mark.unsanitized


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("prose").write_text("The cat, the dog. A dog saw the cat\n" * 50)
    Path("tokens").write_text("the cat , the dog . a dog saw the u.s. cat\n" * 50)
    Path("vectors").write_text("4 2\ncat 1 0\ndog 0 1\nking 1 1\nqueen 1 2\n")

    def run(line, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        try:
            status = main(line.split())
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize("command", ["word2vec", "glove", "cooccur"])
def test_raw_prose_gets_a_hint(run, command):
    def errors(flags):
        status, _, errors = run(f"{command} -output out -train {flags}")
        assert status == 0
        return errors

    assert "count as different words; for raw prose, add -normalize 1" in errors("prose")
    for flags in ("prose -normalize 1", "prose -debug 1", "tokens"):
        assert "-normalize" not in errors(flags)


def test_a_small_corpus_gets_a_hint(run, capsys):
    line = "word2vec -train tokens -output out"
    assert "600 tokens is a small corpus; -cbow 0 -iter 20" in run(line)[2]
    assert "small corpus; -iter 20" in run(f"{line} -cbow 0")[2]
    assert "small corpus" not in run(f"{line} -iter 20")[2]
    hint_at_short_training(Namespace(iter=1, cbow=1, debug=2), 16_000_000)
    assert not capsys.readouterr().err


def test_a_run_without_outputs_says_so(run):
    assert "add -output" in run("word2vec -train tokens")[2]
    assert "add -output" not in run("word2vec -train tokens -save-vocab counts")[2]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("word2vec -train prose -normalise 1", "-normalize"),
        ("word2vec -train prose --min_count=1", "-min-count"),
        ("word2vec -train prose -epochs 3", "-iter"),
        ("word2vec -train prose -sg 1", "-cbow 0"),
        ("word2vec -train prose --vector_size 9", "-size"),
        ("glove -train prose -workers 2", "-threads"),
        ("analogy vectors", "word-analogy"),
        ("train", "word2vec"),
    ],
)
def test_a_mistyped_name_gets_the_right_one(run, line, advice):
    status, _, errors = run(line)
    assert status == 2
    assert f"did you mean {advice}?" in errors


@pytest.mark.parametrize("line", ["distance vectors -epochs 3", "word2vec -train prose -zzz", "zz"])
def test_nothing_unrelated_is_suggested(run, line):
    status, _, errors = run(line)
    assert status == 2
    assert "did you mean" not in errors


def test_help_names_each_flag_once(run):
    status, output, _ = run("help glove")
    assert (status, output) == run("glove --help")[:2]
    assert "  -x-max N " in output
    assert "--x-max" not in output


def test_an_unknown_word_gets_near_spellings(run):
    _, output, errors = run("distance vectors", "King\nzebra\n")
    assert output.count("Out of dictionary word!") == 2
    assert errors == "fastvec: did you mean 'king'?\n"


def test_evaluate_names_the_subfolders_that_it_leaves_out(run):
    Path("sets/more").mkdir(parents=True)
    Path("sets/.git").mkdir()
    Path("sets/questions").write_text(": all\ncat dog king queen\n")
    status, _, errors = run("evaluate vectors sets")
    assert (status, errors) == (0, "fastvec: sets: subfolders are read only if named: more\n")
    assert run("evaluate vectors vectors -totals sets/questions")[::2] == (0, "")


def test_binary_files_and_wide_text_get_their_own_advice(run):
    Path("picture").write_bytes(b"\x89PNG\0\0")
    Path("wide").write_text("a b", "utf-16")
    assert "leave it out" in run("word2vec -train picture")[2]
    assert "leave it out" not in run("word2vec -train wide")[2]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_broken_link_in_a_folder_is_called_one(run):
    Path("link").symlink_to("gone")
    assert run("word2vec -train .")[2] == "fastvec: link: this link leads nowhere\n"


def test_learning_nothing_is_explained_once(caplog):
    Word2Vec([["the", "cat"]], min_count=1, sample=1e-9)
    (message,) = caplog.messages
    assert "sample=0" in message


def test_a_mistyped_argument_gets_the_right_one():
    with pytest.raises(TypeError, match="'min_cont'; use min_count="):
        Word2Vec(min_cont=1)
    with pytest.raises(TypeError, match=r"'zzz'$"):
        Word2Vec(zzz=1)
