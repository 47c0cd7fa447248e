"""Who can do each job, and by what command line. Every line turns TEXT into OUTPUT."""

import json
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.grid.jobs import Job
from benchmarks.grid.one_run import OUTPUT, TEXT

# The peers that are given by path: each one's option, and what it names.
PROGRAMS = {
    "word2vec.c": ("word2vec", "Mikolov's word2vec"),
    "pSGNScc": ("psgnscc", "Rengasamy's pSGNScc"),
    "word2phrase": ("word2phrase", "Mikolov's word2phrase"),
    "Stanford": ("glove", "the folder of Stanford GloVe's four programs"),
    "RAND-WALK": ("randwalk", "the RAND-WALK authors' trainer, which needs --glove"),
}
SCIPY_SOLVERS = {"SciPy-PROPACK": "propack", "SciPy-ARPACK": "arpack"}
# Not a trainer: it writes Python's sentences to a file, for the peers that read nothing else.
WRITING = "writing"

_PYTHON = [sys.executable, "-m"]
_SUBCOMMANDS = {
    "vocabulary": "word2vec", "word2vec": "word2vec", "phrases": "word2phrase",
    "counting": "cooccur", "glove": "glove", "sn": "randwalk", "ppmi": "factorize",
}  # fmt: skip
_FLAGS = {"epochs": "iter", "workers": "threads", "exponent": "alpha", "learning_rate": "eta"}


def _flags(settings: dict, *only: str, **spellings: str) -> list[str]:
    words = []
    for name in only or settings:
        words += ["-" + (_FLAGS | spellings).get(name, name).replace("_", "-"), str(settings[name])]
    return words


def _tool_flags(feature: str, settings: dict) -> list[str]:
    """The flags of the word2vec tools, which fastvec's commands share."""
    settings = dict(settings)
    if "sg" in settings:
        settings["cbow"] = 1 - settings.pop("sg")
    if feature in ("word2vec", "ppmi"):
        settings["binary"] = 1
    settings["save_vocab" if feature == "vocabulary" else "output"] = OUTPUT
    return ["-train", TEXT, *_flags(settings, vector_size="size")]


def _stanford(folder: Path, settings: dict, fit: list | None = None) -> list[str]:
    """Stanford's pipeline, as in its demo.sh: to counts, or on to vectors by the program `fit`."""

    def step(program: str, *flags: str) -> str:
        return shlex.join([str(folder / program), *flags])

    window = _flags(settings, "window", window="window-size")
    steps = [
        f"{step('vocab_count', *_flags(settings, 'min_count'))} < {TEXT} > words",
        f"{step('cooccur', *window)} -memory 4 -vocab-file words < {TEXT} > {OUTPUT}",
    ]
    if fit:
        fit = fit + _flags(settings, "vector_size", "x_max", "exponent", "epochs", "workers")
        files = f"-input-file shuffled -vocab-file words -binary 0 -save-file {Path(OUTPUT).stem}"
        steps.append(f"{step('shuffle')} -memory 4 < {OUTPUT} > shuffled")
        steps.append(f"{shlex.join(map(str, fit))} {files}")
    return ["sh", "-c", " && ".join(steps)]


def _file_peers(job: Job, settings: dict, paths: dict) -> Iterator[tuple[str, list]]:
    feature, stanford = job.feature, paths.get("Stanford")
    flags = _tool_flags(feature, settings)
    if feature in ("vocabulary", "word2vec") and "word2vec.c" in paths:
        yield "word2vec.c", [paths["word2vec.c"], *flags]
    if settings.get("sg") and not settings["hs"] and "pSGNScc" in paths:
        batch = ["-batch-size", 2 * settings["window"] + 1]  # As its authors advise.
        block = ["-T", 10_000] if job.input == "small" else []  # Its default crashes there.
        yield "pSGNScc", [paths["pSGNScc"], *flags, *batch, *block]
    if feature == "phrases" and "word2phrase" in paths:
        yield "word2phrase", [paths["word2phrase"], *flags]
    if feature in ("counting", "glove") and stanford:
        fit = [stanford / "glove"] if feature == "glove" else None
        yield "Stanford", _stanford(stanford, settings, fit)
    if feature == "sn" and stanford and "RAND-WALK" in paths:
        fit = [paths["RAND-WALK"], "-model", 1, *_flags(settings, "learning_rate")]
        yield "RAND-WALK", _stanford(stanford, settings, fit)
    for peer, solver in SCIPY_SOLVERS.items() if feature == "ppmi" else ():
        arguments = [TEXT, OUTPUT, solver, json.dumps(settings)]
        yield peer, [*_PYTHON, "benchmarks.grid.plain_ppmi_svd", *arguments]


def commands(job: Job, threads: int, paths: dict) -> dict[tuple[str, str], list[str]]:
    """A line for each (trainer, interface), fastvec's first. `paths` holds the peers at hand."""
    settings = job.settings | {"workers": threads}

    def in_python(trainer: str, interfaces: list[str]) -> dict:
        line, task = [*_PYTHON, "benchmarks.grid.one_run"], [job.feature, json.dumps(settings)]
        return {(trainer, each): [*line, trainer, each, *task] for each in interfaces}

    objects = [each for each in job.interfaces if each in ("iterator", "list")]
    lines = in_python("fastvec", [each for each in job.interfaces if each != "command"])
    if "command" in job.interfaces:
        flags = _tool_flags(job.feature, settings)
        lines["fastvec", "command"] = [*_PYTHON, "fastvec", _SUBCOMMANDS[job.feature], *flags]
    if job.feature in ("vocabulary", "word2vec", "phrases") and "gensim" in paths:
        lines |= in_python("gensim", ["file", *objects])
    if not job.trainers:
        lines |= {(peer, "file"): line for peer, line in _file_peers(job, settings, paths)}
    lines |= in_python(WRITING, objects)
    return {
        key: list(map(str, line))
        for key, line in lines.items()
        if not job.trainers or key[0] in job.trainers
    }
