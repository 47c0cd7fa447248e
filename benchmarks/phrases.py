"""Time learning phrases and applying them against gensim, each job in a process of its own.

python -m benchmarks.phrases CORPUS                  # gensim takes about a minute for 100 MB
python -m benchmarks.phrases CORPUS --jobs file --libraries fastvec
"""

import argparse
import hashlib
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from itertools import islice
from multiprocessing import get_context
from pathlib import Path


def timed(seconds: dict[str, float], step: str, work: Callable[[], object]):
    start = time.perf_counter()
    result = work()
    seconds[step] = time.perf_counter() - start
    return result


def file_job(phrases, options, output: Path) -> dict[str, float]:
    """From a file to a file. gensim applies its live model, and so spends nothing on freezing."""
    seconds: dict[str, float] = {}
    if hasattr(phrases.Phrases, "apply_to_file"):
        settings = {"corpus_file": options.corpus, "workers": options.workers}
        model = timed(seconds, "learn", lambda: phrases.Phrases(**settings))
        timed(seconds, "apply", lambda: model.apply_to_file(options.corpus, output))
        return seconds
    with options.corpus.open(encoding="utf8") as text, output.open("w", encoding="utf8") as file:
        model = timed(seconds, "learn", lambda: phrases.Phrases(map(str.split, text)))
        text.seek(0)
        lines = (" ".join(model[line.split()]) + "\n" for line in text)
        timed(seconds, "apply", lambda: file.writelines(lines))
    return seconds


def list_job(phrases, options, output: Path) -> dict[str, float]:
    """From token lists in memory, one sentence at a time."""
    with options.corpus.open(encoding="utf8") as text:
        sentences = [line.split() for line in islice(text, options.list_lines)]
    seconds: dict[str, float] = {}

    def join(model, sentences) -> None:
        for tokens in sentences:
            model[tokens]

    def add_and_ask(model, sentences) -> None:
        for tokens in sentences:
            model.add_vocab([tokens])
            model[tokens]

    model = timed(seconds, "learn", lambda: phrases.Phrases(sentences))
    timed(seconds, "p[tokens]", lambda: join(model, sentences))
    frozen = timed(seconds, "freeze", model.freeze)
    timed(seconds, "frozen[tokens]", lambda: join(frozen, sentences))
    short = [tokens[:3] for tokens in sentences]
    timed(seconds, "frozen[3 tokens]", lambda: join(frozen, short))
    timed(seconds, "find_phrases", lambda: model.find_phrases(sentences))
    timed(seconds, "add and ask", lambda: add_and_ask(model, sentences[:500]))
    output.write_text("\n".join(" ".join(model[tokens]) for tokens in sentences[::10]), "utf8")
    return seconds


JOBS = {"file": file_job, "list": list_job}


def measure(library: str, job: str, options: argparse.Namespace) -> str:
    phrases = import_module(f"{library}.models.phrases")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "joined.txt")
        seconds = JOBS[job](phrases, options, output)
        with output.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:12]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    steps = ", ".join(f"{step} {value:.3g}" for step, value in seconds.items())
    total = sum(seconds.values())
    return f"| {job} | {library} | {total:.2f} | {steps} | {megabytes:.0f} | {digest} |"


def main() -> None:
    libraries = ["fastvec", "gensim"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--jobs", nargs="+", choices=list(JOBS), default=list(JOBS))
    parser.add_argument("--libraries", nargs="+", choices=libraries, default=libraries)
    parser.add_argument("--workers", type=int, default=2, help="threads for fastvec's file job")
    parser.add_argument("--list-lines", type=int, default=50_000)
    options = parser.parse_args()

    print(
        "| Job | Library | Seconds | Steps | Peak MB | Output's hash |\n|---|---|---|---|---|---|"
    )
    for job in options.jobs:
        for library in options.libraries:
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                print(pool.submit(measure, library, job, options).result(), flush=True)


if __name__ == "__main__":
    main()
