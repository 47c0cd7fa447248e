"""One whole job in Python, as a user would write it. gensim and fastvec differ in the import."""

import json
import sys
from importlib import import_module

TEXT, OUTPUT = "input.txt", "output.txt"  # In the run's folder: the C tools overflow on long paths.
COUNT_MODELS = {"glove": "GloVe", "sn": "RandWalk", "ppmi": "CountEmbedding"}


class Lines:
    """A user's own iterable, which is read again each epoch."""

    def __init__(self, path):
        self.path = path

    def __iter__(self):
        with open(self.path, encoding="utf8") as lines:  # noqa: PTH123
            yield from map(str.split, lines)


def write_lines(sentences, path=OUTPUT):
    with open(path, "w", encoding="utf8") as file:  # noqa: PTH123
        file.writelines(" ".join(sentence) + "\n" for sentence in sentences)


def word2vec(models, source, add_contexts=False, **settings):
    model = models.Word2Vec(**source, **settings)
    if add_contexts:
        model.wv.vectors += model.syn1neg
    model.wv.save_word2vec_format(OUTPUT, binary=True)


def vocabulary(models, source, **settings):
    model = models.Word2Vec(**settings)
    model.build_vocab(source.get("sentences"), source.get("corpus_file"))
    write_lines(zip(model.wv.index_to_key))


def counting(models, source, **settings):
    models.Cooccurrence.from_corpus(*source.values(), **settings).save(OUTPUT)


def phrases(models, source, workers, **settings):
    sentences = source.get("sentences", Lines(TEXT))
    if not hasattr(models.Phrases, "apply_to_file"):  # gensim's has no threads and reads no files.
        write_lines(models.Phrases(sentences, **settings)[sentences])
        return
    model = models.Phrases(**source, workers=workers, **settings)
    if "corpus_file" in source:
        model.apply_to_file(TEXT, OUTPUT)
    else:
        write_lines(model[sentences])


def count_model(models, source, feature, **settings):
    model = getattr(models, COUNT_MODELS[feature])(**source, **settings)
    if feature != "ppmi":
        print(f"cost: {model.history[-1].loss}")
        model.wv.save_word2vec_format(OUTPUT)  # As text, which is what the peers write.
    elif model.reduction:
        model.wv.save_word2vec_format(OUTPUT, binary=True)
    else:
        model.save(OUTPUT)


def main(trainer, interface, feature, settings):
    sentences = list(Lines(TEXT)) if interface == "list" else Lines(TEXT)
    if trainer == "writing":
        write_lines(sentences)
        return
    models, settings = import_module(f"{trainer}.models"), json.loads(settings)
    source = {"corpus_file": TEXT} if interface == "file" else {"sentences": sentences}
    if feature in COUNT_MODELS:
        count_model(models, source, feature, **settings)
    else:
        others = {each.__name__: each for each in (word2vec, vocabulary, counting, phrases)}
        others[feature](models, source, **settings)


if __name__ == "__main__":
    main(*sys.argv[1:])
