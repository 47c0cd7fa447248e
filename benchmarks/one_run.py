"""One whole job with gensim or fastvec. The two differ only in the import."""

import json
import sys
from importlib import import_module
from pathlib import Path


class Lines:
    """A user's own iterable, which is read again each epoch."""

    def __init__(self, path):
        self.path = Path(path)

    def __iter__(self):
        with self.path.open(encoding="utf8") as lines:
            yield from map(str.split, lines)


def main(package, interface, corpus, output, settings):
    word2vec = import_module(f"{package}.models").Word2Vec
    settings = json.loads(settings)
    if interface == "vocabulary":
        word2vec(**settings).build_vocab(corpus_file=corpus)
        return
    if interface == "file":
        model = word2vec(corpus_file=corpus, **settings)
    else:
        model = word2vec(list(Lines(corpus)) if interface == "list" else Lines(corpus), **settings)
    model.wv.save_word2vec_format(output, binary=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
