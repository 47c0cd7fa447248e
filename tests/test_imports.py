"""A job loads only what it needs, since imports are most of a small job's time."""

import ast
import inspect
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

pytestmark = pytest.mark.unsanitized

HEAVY = {
    "scipy", "sklearn", "matplotlib", "gensim", "mpi4py", "smart_open", "requests", "tqdm",
    "threadpoolctl", "safetensors", "socket", "fastvec.analysis",
    "fastvec.evaluation.solvers", "fastvec.evaluation.set_files",
}  # fmt: skip
COMMAND = "from fastvec.cli.main import main; assert not main()"
PYTHON_JOB = """
from fastvec import Word2Vec
for corpus in {"corpus_file": "text"}, {"sentences": [["a", "b"]] * 9}:
    model = Word2Vec(**corpus)
    model.wv.most_similar("a")
    model.wv.save_word2vec_format("out")
    model.save("out")
"""


@pytest.fixture
def loaded_by(tmp_path):
    (tmp_path / "text").write_text("a b c d\n" * 9, "ascii")
    (tmp_path / "vectors").write_text("4 2\na 1 0\nb 0 1\nc 1 1\nd 1 2\n", "ascii")
    (tmp_path / "analogies").write_text(": section\na b c d\n", "ascii")
    (tmp_path / "pairs").write_text("a\tb\t1\na\tc\t3\nc\td\t4\nb\td\t2\n", "ascii")

    def run(code, line=""):
        # The child finds the package wherever this process did.
        home = str(Path(import_module("fastvec").__file__).parents[1])
        code = f"import sys; sys.path.insert(0, {home!r})\n{code}\nprint(*sys.modules)"
        command = [sys.executable, "-c", code, *line.split()]
        output = subprocess.check_output(command, input="", cwd=tmp_path, text=True)
        return set(output.splitlines()[-1].split())

    return run


def test_the_package_and_its_help_need_no_numpy(loaded_by):
    assert not loaded_by(COMMAND, "--help") & {"numpy", "logging", *HEAVY}


def test_training_in_python(loaded_by):
    assert not loaded_by(PYTHON_JOB) & {"argparse", *HEAVY}


@pytest.mark.parametrize(
    "line",
    [
        "word2vec -train text -output out",
        "word2phrase -train text -output out",
        "cooccur -train text -output out",
        "glove -train text -output out",
        "randwalk -train text -output out",
        "encode -train text -output out",
        "distance vectors",
        "convert vectors out.bin",
    ],
)
def test_commands(loaded_by, line):
    assert not loaded_by(COMMAND, line) & HEAVY


def test_scoring(loaded_by):
    loaded = loaded_by(COMMAND, "evaluate vectors analogies pairs")
    assert not {name for name in loaded & HEAVY if not name.startswith("fastvec.evaluation")}


@pytest.mark.parametrize("name", ["", ".models", ".evaluation", ".analysis"])
def test_lazy_members_are_the_ones_that_type_checkers_see(name):
    package = import_module(f"fastvec{name}")
    statements = ast.parse(Path(package.__file__).read_bytes()).body
    (block,) = (statement for statement in statements if isinstance(statement, ast.If))
    homes = {alias.name: line.module for line in block.body for alias in line.names}
    assert set(homes) == set(package.__all__) <= set(dir(package))
    for member, home in homes.items():
        assert getattr(package, member) is getattr(import_module(home), member)
    assert not any(hasattr(package, absent) for absent in ("absent", "__main__", "a.b", ""))


def test_submodules_are_attributes(loaded_by):
    code = "import fastvec; fastvec.models.callbacks.CallbackAny2Vec; fastvec.utils.tokenize"
    assert "fastvec.utils" in loaded_by(code)


@pytest.mark.parametrize("name", ["", ".evaluation", ".analysis"])
def test_public_signatures_can_be_inspected(name):
    """`help` evaluates annotations, and fails on a bare name that only type checkers import."""
    package = import_module(f"fastvec{name}")
    members = [getattr(package, each) for each in package.__all__]
    members += [method for each in members for _, method in inspect.getmembers(each, callable)]
    for member in members:
        if str(getattr(member, "__module__", "")).startswith("fastvec"):
            assert isinstance(inspect.get_annotations(member), dict)
