"""Time, peak memory and peak scratch disk of any fastvec command; and gensim's rate beside it.

python -m benchmarks.scale fastvec word2vec -train billion.txt -save-vocab vocabulary.txt ...
python -m benchmarks.scale gensim slice.txt vocabulary.txt
"""

import argparse
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.processes import far_share, measure
from fastvec._system import usable_cores
from fastvec.formats.vocabulary_file import read_counts

_SECONDS_BETWEEN_LOOKS = 0.5


def scratch_bytes(pid):
    """The disk taken by the nameless files that a process has open. Only Linux tells."""
    sizes = {}
    with suppress(OSError):  # It may end, or close a file, at any moment.
        for link in Path(f"/proc/{pid}/fd").iterdir():
            if not (file := link.stat()).st_nlink:
                sizes[file.st_ino] = 512 * file.st_blocks
    return sum(sizes.values())


def run_fastvec(options):
    looks, finished = [0], threading.Event()

    def watch():
        while not finished.wait(_SECONDS_BETWEEN_LOOKS):
            if pid := Path(pid_file.name).read_text().strip():
                looks.append(scratch_bytes(pid))

    with tempfile.NamedTemporaryFile() as pid_file:
        tell_pid = ["sh", "-c", 'echo $$ > "$0"; exec "$@"', pid_file.name]
        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            run = measure([*tell_pid, sys.executable, "-m", "fastvec", *options.arguments])
        finally:
            finished.set()
            watcher.join()
    scratch = f"{max(looks) / 2**20:,.0f} MiB" if sys.platform == "linux" else "unknown"
    print(
        f"{run.seconds:.1f} s, peak memory {run.peak_megabytes:,.0f} MiB, peak scratch {scratch},"
        f" far cores {far_share(run.latencies) or 'unknown'}"
    )


def run_gensim(options):
    """One epoch over a slice, with the whole corpus's vocabulary. Only training is timed."""
    from gensim.models import Word2Vec

    counts = read_counts(options.vocabulary)
    counts.pop("</s>", None)
    model = Word2Vec(sg=1 - options.cbow, min_count=1, workers=options.threads)
    model.build_vocab_from_freq(counts)
    with options.slice.open("rb") as lines:
        tokens = sum(len(line.split()) for line in lines)
    started = time.perf_counter()
    model.train(corpus_file=str(options.slice), total_words=tokens, epochs=1)
    seconds = time.perf_counter() - started
    rate = tokens / seconds
    print(f"{len(counts):,} words, {tokens:,} tokens, {seconds:.1f} s, {rate:,.0f} tokens/s")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    tools = parser.add_subparsers(required=True)
    ours = tools.add_parser("fastvec", help="run a fastvec command; give it absolute paths")
    ours.add_argument("arguments", nargs=argparse.REMAINDER)
    ours.set_defaults(run=run_fastvec)
    peer = tools.add_parser("gensim", help="time one epoch of gensim, with its default settings")
    peer.add_argument("slice", type=Path)
    peer.add_argument("vocabulary", type=Path, help="as -save-vocab writes it")
    peer.add_argument("--cbow", action="store_true")
    peer.add_argument("--threads", type=int, default=usable_cores())
    peer.set_defaults(run=run_gensim)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
