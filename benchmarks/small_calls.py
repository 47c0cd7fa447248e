"""Small calls on a large Word2Vec model, in turns with gensim: train, update, save and load.

python -m benchmarks.small_calls corpus.txt
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from fastvec import Word2Vec

LINE_TOKENS, BATCH_LINES, UPDATE_LINES = 20, (1, 10, 50, 200, 1000, 2000), 50


def compare(name, models, call, rounds):
    seconds = [[] for _ in models]
    for number in range(rounds):
        for model, own in zip(models, seconds, strict=True):
            started = time.perf_counter()
            call(model, number)
            own.append(time.perf_counter() - started)
    ours, theirs = (1000 * statistics.median(own) for own in seconds)
    print(f"| {name} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f}x |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--sg", type=int, default=0)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()

    ours = Word2Vec(sg=options.sg, workers=options.workers)
    ours.build_vocab(corpus_file=options.corpus)
    models = [ours, ours.to_gensim()]
    with options.corpus.open(encoding="utf8") as file:
        tokens = file.read(4_000_000).split()
    lines = [tokens[at : at + LINE_TOKENS] for at in range(0, len(tokens), LINE_TOKENS)]

    def train(count, update=False):
        def call(model, number):
            first = number * count % len(lines)
            batch = lines[first : first + count]
            if update:
                model.min_count = 1
                model.build_vocab(batch, update=True)
            model.train(batch, total_examples=len(batch), epochs=1)

        return call

    print(f"{len(ours.wv):,} words\n")
    print("| Call | fastvec, ms | gensim, ms | Ratio |\n|---|---|---|---|")
    for count in BATCH_LINES:
        compare(f"train, {count * LINE_TOKENS:,} tokens", models, train(count), 200 // count + 8)
    name = f"update and train, {UPDATE_LINES * LINE_TOKENS:,} tokens"
    compare(name, models, train(UPDATE_LINES, update=True), 5)
    with tempfile.TemporaryDirectory() as folder:

        def path(model, number):
            return f"{folder}/{type(model).__module__}.{number}.model"

        compare("save", models, lambda model, number: model.save(path(model, number)), 5)
        compare("load", models, lambda model, number: type(model).load(path(model, number)), 5)


if __name__ == "__main__":
    main()
