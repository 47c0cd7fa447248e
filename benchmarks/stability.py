"""Quality beside gensim's where shared negatives could hurt: python -m benchmarks.stability TEXT"""

import argparse
from contextlib import nullcontext
from pathlib import Path

import gensim

from benchmarks import quality
from benchmarks.grid.jobs import CBOW, SKIP_GRAM, TREE
from benchmarks.simulation import simulated_cores
from fastvec import KeyedVectors, Word2Vec

MODELS = {"skip-gram": SKIP_GRAM, "cbow": CBOW}
# For each case: the settings, and the numbers of real threads and of simulated cores to try.
CASES = {
    "defaults": ({}, [2, 16, 64], [64]),
    "sample-0": ({"sample": 0}, [2], [64]),
    "window-50": ({"window": 50}, [2], []),
    "negative-25": ({"negative": 25}, [2], []),
    "hs": (TREE, [2], [64]),
}
FEW_WORDS = {"max_final_vocab": 50}


def gensim_vectors(name: str, settings: dict, options: argparse.Namespace) -> KeyedVectors:
    kept = options.keep and options.keep / f"gensim.{name}.bin"
    if kept and kept.exists():
        return KeyedVectors.load_word2vec_format(kept)
    model = gensim.models.Word2Vec(corpus_file=options.corpus, workers=2, **settings)
    if kept:
        model.wv.save_word2vec_format(str(kept), binary=True)
    return KeyedVectors.from_gensim(model)


def our_models(corpus: str, settings: dict, real: list[int], simulated: list[int]):
    for counts, kind in ((real, "threads"), (simulated, "simulated cores")):
        for workers in counts:
            with nullcontext() if kind == "threads" else simulated_cores():
                model = Word2Vec(corpus_file=corpus, workers=workers, **settings)
            yield f"fastvec, {workers} {kind}", model


def score_cases(options: argparse.Namespace) -> None:
    quality.print_row("Model", "Case", "Trainer", *quality.score_names(options), header=True)
    for model_name in options.models:
        for case in options.cases:
            changes, real, simulated = CASES[case]
            settings = MODELS[model_name] | changes
            results = {"gensim": gensim_vectors(f"{model_name}.{case}", settings, options)}
            for name, model in our_models(options.corpus, settings, real, simulated):
                results[name] = model.wv
            for name, vectors in results.items():
                cells = quality.score_cells(quality.scores(vectors, options), options)
                quality.print_row(model_name, case, name, *cells)


def score_few_words(options: argparse.Namespace) -> None:
    """No test set fits 50 words, so compare the loss, on the same windows and negatives."""
    print()
    quality.print_row("Model, 50 words", "sample", "Trainer", "Loss", header=True)
    for model_name in options.models:
        for sample in (1e-3, 0):
            settings = MODELS[model_name] | FEW_WORDS | {"sample": sample}
            theirs = gensim.models.Word2Vec(corpus_file=options.corpus, workers=2, **settings)
            models = [("gensim", Word2Vec.from_gensim(theirs))]
            for name, model in (*models, *our_models(options.corpus, settings, [2], [64])):
                loss = model.held_out_loss(corpus_file=options.corpus)
                quality.print_row(model_name, sample, name, f"{loss:.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="plain text with one sentence a line")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--cases", nargs="*", choices=CASES, default=list(CASES))
    parser.add_argument(
        "--keep", type=Path, help="a folder for this corpus's gensim vectors, to reuse"
    )
    quality.add_test_sets(parser)
    options = parser.parse_args()
    score_cases(options)
    score_few_words(options)


if __name__ == "__main__":
    main()
