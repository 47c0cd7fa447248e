import json
import random
from pathlib import Path

import pytest

from fastvec import KeyedVectors, Word2Vec, analysis
from fastvec.cli import generate
from fastvec.cli.main import main
from fastvec.cli.plot import stored_losses
from fastvec.models.cooccurrence import Cooccurrence

pytestmark = pytest.mark.unsanitized


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analysis")
    outputs = ["-output", str(folder / "text"), "-save-vectors", str(folder / "truth")]
    generate.run([*outputs, "-words", "20", "-size", "4", "-lines", "200", "-line-length", "20"])
    model = Word2Vec(corpus_file=folder / "text", sg=1, vector_size=4, epochs=2, workers=1)
    model.save(folder / "sg.model")
    model.wv.save(folder / "sg.kv")
    model.wv.save_word2vec_format(folder / "sg.txt", fvocab=folder / "vocab")
    Cooccurrence.from_corpus(folder / "text", window=5).save(folder / "counts")
    return folder


@pytest.fixture
def run(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    return lambda line: (main(line.split()), *capsys.readouterr())


def test_every_exported_name_exists():
    assert all(getattr(analysis, name) is not None for name in analysis.__all__)


def test_generate_writes_what_python_samples(folder):
    truth = KeyedVectors.load_word2vec_format(folder / "truth")
    lines = [line.split() for line in (folder / "text").read_text().splitlines()]
    assert lines == list(analysis.sample_corpus(truth, 200, 20))


def test_generate_passes_on_keys_that_are_not_utf8(run):
    Path("latin").write_bytes(b"2 2\ncaf\xe9 1 0\ntea 0 1\n")
    assert run("generate -vectors latin -output again -save-vectors saved -lines 1")[0] == 0
    assert all(b"caf\xe9 " in Path(name).read_bytes() for name in ("again", "saved"))


def test_diagnose_prints_pythons_figures(run):
    status, output, _ = run("diagnose sg.model truth -train text -window 5 -json")
    expected = analysis.diagnose(Word2Vec.load("sg.model"), Cooccurrence.load("counts"))
    model, truth = json.loads(output)
    assert status == 0 and model == {"vectors": "sg.model", **expected.to_dict()}
    assert truth["shifted_pmi"] is None and truth["norms"]["points"] == 20

    status, output, _ = run("diagnose sg.model truth -input-file counts -plot checks.png")
    rows = [line.split() for line in output.splitlines()]
    assert rows[0] == ["sg.model", "truth"]
    assert ["correlation", f"{expected.shifted_pmi.correlation:.3f}", "-"] in rows
    assert status == 0 and Path("checks.png").read_bytes().startswith(b"\x89PNG")


def test_diagnose_says_how_to_supply_counts(run):
    status, output, errors = run("diagnose sg.txt")
    assert status == 0 and "isotropy" in output and "correlation" not in output
    assert "-vocab-file" in errors and "-input-file" in errors
    from_file = json.loads(run("diagnose sg.txt -vocab-file vocab -json")[1])
    assert from_file[0]["norms"] == json.loads(run("diagnose sg.kv -json")[1])[0]["norms"] != {}


@pytest.mark.parametrize(
    ("request_", "image", "start"),
    [
        ("words sg.txt w0 -neighbours 2 w1", "a.svg", b"<?xml"),
        ("relation sg.model w0 w1 w2 w3", "b.PDF", b"%PDF"),
        ("loss sg.model", "c.png", b"\x89PNG"),
        ("diagnostics sg.txt -font serif", "d.jpg", b"\xff\xd8"),
    ],
)
def test_plot(run, request_, image, start):
    assert run(f"plot {request_} -output {image} -title $a^$")[:2] == (0, "")
    assert Path(image).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("plot sg.txt w0", 2, "starts with one of words, relation"),
        ("plot words sg.txt W1 zebra -output x.png", 1, "'w1'"),
        ("plot words sg.txt W1 zebra -output x.png", 1, "'zebra' not present"),
        ("plot words absent w0 -output x.bmp", 1, "must end in"),
        ("plot relation sg.txt w0 w1 w2 -output x.png", 2, "'w2' has no partner"),
        ("plot loss sg.kv -output x.png", 1, "holds no losses"),
        ("diagnose sg.txt -plot nowhere/x.png", 1, "folder does not exist"),
        ("diagnose counts", 1, "holds no vectors"),
        ("diagnose sg.txt -restrict-vocab 1", 1, "sg.txt: this needs at least 2"),
    ],
)
def test_mistakes(run, line, status, message):
    found = run(line)
    assert found[0] == status and message in found[2] and not Path("x.png").exists()


def test_fuzzed_loss_history(folder, tmp_path, fuzz_rounds):
    sound, chance, path = (folder / "sg.model").read_bytes(), random.Random(0), tmp_path / "damaged"
    start = sound.index(b'"history"')
    for _ in fuzz_rounds:
        content = bytearray(sound)
        content[start + chance.randrange(120)] = chance.choice(b'09e-.,:"[]{}x ')
        path.write_bytes(content)
        try:
            assert stored_losses(str(path))
        except ValueError as error:
            assert path.name in str(error)
