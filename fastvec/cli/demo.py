"""`fastvec demo`: a first run that needs no data."""

from collections.abc import Sequence

from fastvec.cli.options import Parser
from fastvec.corpus.standard_library import standard_library_sentences
from fastvec.models.word2vec import Word2Vec

_DESCRIPTION = """\
Train skip-gram vectors and show the nearest neighbours of some words.

The text is the docstrings and comments of Python's standard library, or your own."""
_EXAMPLES = "  fastvec demo\n  fastvec demo novel.txt -words ship captain"
_PYTHON_WORDS = ("month", "thread", "directory", "integer", "unicode", "socket", "mail", "zip")
# Small texts need many epochs. Large ones get one, so that the demo stays short.
_TOKENS_TO_TRAIN, _MOST_EPOCHS = 20_000_000, 30


def run(arguments: Sequence[str]) -> None:
    parser = Parser("demo", _DESCRIPTION, _EXAMPLES)
    parser.add_argument("corpus", nargs="?", metavar="TEXT", help="a file or folder of any prose")
    parser.option("words", "the words whose neighbours to show", nargs="+", metavar="WORD")
    parser.option("encoding", "the text's encoding, if it is not UTF-8", metavar="NAME")
    options = parser.parse_args(arguments)

    own = options.corpus is not None
    sentences = None if own else standard_library_sentences()
    model = Word2Vec(
        sg=1, normalize=own, encoding=options.encoding, cache_corpus=True, progress=True
    )
    model.build_vocab(sentences, options.corpus)
    epochs = min(max(_TOKENS_TO_TRAIN // model.corpus_total_words, 1), _MOST_EPOCHS)
    model.train(sentences, options.corpus, epochs=epochs)

    keys = model.wv.index_to_key
    # The very commonest words are mostly grammar, so a stranger's text is sampled below them.
    words = options.words or (keys[min(100, len(keys) // 4) :: 40][:8] if own else _PYTHON_WORDS)
    print(f"\nNearest neighbours among {len(keys):,} words:")
    width = max(map(len, words))
    for word in words:
        key = word.lower()
        nearest = (
            [near for near, _ in model.wv.most_similar(key, topn=6)] if key in model.wv else []
        )
        print(f"  {word:<{width}}  {', '.join(nearest) or '(too rare in this text)'}")
    print("\nTo train vectors and keep them, see `fastvec word2vec --help`.")
