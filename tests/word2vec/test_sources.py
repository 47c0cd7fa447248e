"""Every kind of corpus gives the same model, and is read no more often than it must be."""

import bz2
import gzip
import io
import lzma
import os
import sys
import threading
from compression import zstd
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest

from fastvec.corpus import counters, scratch, sources, text_files
from fastvec.models.word2vec import LineSentence, PathLineSentences, Text8Corpus


class Passes:
    """An iterable that counts how often it is read."""

    def __init__(self, sentences):
        self.sentences, self.count = sentences, 0

    def __iter__(self):
        self.count += 1
        return iter(self.sentences)


class RewindsAtTheEnd:
    def __init__(self, sentences):
        self.sentences, self.place = sentences, 0

    def __iter__(self):
        return self

    def __next__(self):
        self.place = (self.place + 1) % (len(self.sentences) + 1)
        if not self.place:
            raise StopIteration
        return self.sentences[self.place - 1]


def compressed(path, suffix, library):
    path.with_suffix(suffix).write_bytes(library.compress(path.read_bytes()))
    return path.with_suffix(suffix)


def parts(path):
    lines = path.read_bytes().splitlines(keepends=True)
    (folder := path.parent / "parts").mkdir()
    (folder / "1").write_bytes(b"".join(lines[:100]).rstrip())
    (folder / "2.gz").write_bytes(gzip.compress(b"".join(lines[100:])))
    return folder


FILES = {
    "str": str,
    "Path": lambda path: path,
    "gz": lambda path: compressed(path, ".gz", gzip),
    "bz2": lambda path: compressed(path, ".bz2", bz2),
    "xz": lambda path: compressed(path, ".xz", lzma),
    "zst": lambda path: compressed(path, ".zst", zstd),
    "folder": parts,
    "paths": lambda path: sorted(parts(path).iterdir()),
    "file URL": lambda path: path.as_uri(),
    "binary file": lambda path: io.BytesIO(path.read_bytes()),
    "text file": lambda path: io.StringIO(path.read_text("utf8")),
}
ITERABLES = {
    "tuples": lambda lines, _: tuple(map(tuple, lines)),
    "generator": lambda lines, _: (line for line in lines),
    "map": lambda lines, _: map(str.split, map(" ".join, lines)),
    "Series": lambda lines, _: pd.Series(lines),
    "array": lambda lines, _: np.array(lines),
    "re-iterable": lambda lines, _: Passes(lines),
    "empty sentences": lambda lines, _: Passes([[], *lines, []]),
    "rewinding": lambda lines, _: RewindsAtTheEnd(lines),
    "LineSentence": lambda _, path: LineSentence(path),
    "PathLineSentences": lambda _, path: PathLineSentences(parts(path)),
    "Text8Corpus": lambda lines, path: Text8Corpus(path, len(lines[0])),
}


@pytest.mark.parametrize("kind", [*FILES, *ITERABLES])
def test_every_source_gives_the_same_model(small, sentences, text_file, assert_same, kind):
    if kind in FILES:
        corpus = {"corpus_file": FILES[kind](text_file)}
    else:
        corpus = {"sentences": ITERABLES[kind](sentences, text_file)}
    assert_same(small(**corpus), small(sentences))


@pytest.mark.parametrize("kind", ITERABLES)
def test_two_steps_give_the_same_model(small, sentences, text_file, assert_same, kind):
    corpus, model = ITERABLES[kind](sentences, text_file), small()
    model.build_vocab(corpus)
    assert model.train(corpus) == (7200, 7200)
    assert_same(model, small(sentences))


def test_blocks_and_spilling_give_the_same_model(
    small, sentences, text_file, assert_same, monkeypatch
):
    expected = small(sentences)
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 333)
    monkeypatch.setattr(sources, "BLOCK_TOKENS", 50)
    monkeypatch.setattr(scratch, "MEMORY_BYTES", 1000)
    monkeypatch.setattr(counters, "SMALLEST_WORD_LIMIT", 1)
    assert_same(small(sentences, max_vocab_size=30), expected)
    assert_same(small(corpus_file=text_file, max_vocab_size=30), expected)


def test_standard_input(small, sentences, text_file, assert_same, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text_file.read_bytes())))
    model = small()
    model.build_vocab(corpus_file="-")
    model.train(corpus_file="-")
    assert_same(model, small(sentences))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe(small, sentences, text_file, assert_same, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_bytes, args=[text_file.read_bytes()], daemon=True)
    writer.start()
    assert_same(small(corpus_file=pipe), small(sentences))
    writer.join()


def test_a_url(small, sentences, text_file, assert_same, monkeypatch):
    pytest.importorskip("requests")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    compressed(text_file, ".gz", gzip)
    handler = partial(SimpleHTTPRequestHandler, directory=text_file.parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        serving = threading.Thread(target=server.serve_forever, args=[0.01])
        serving.start()
        try:
            address = f"http://127.0.0.1:{server.server_port}"
            for name in ("corpus.txt", "corpus.gz"):
                assert_same(small(corpus_file=f"{address}/{name}"), small(sentences))
            with pytest.raises(OSError, match="404"):
                small(corpus_file=f"{address}/gone.txt")
        finally:
            server.shutdown()
            serving.join()


def test_integer_walks(small, assert_same):
    walks = np.random.default_rng(0).integers(100, 130, (50, 10))
    model = small(walks)
    assert sorted(model.wv.index_to_key) == list(range(100, 130))
    assert_same(model, small(walks.tolist()))


@pytest.mark.parametrize("workers", [1, 3, 64])
@pytest.mark.parametrize("length", [2, 777, 50_001])
def test_every_token_is_offered_once_an_epoch(small, monkeypatch, workers, length):
    monkeypatch.setattr(sources, "BLOCK_TOKENS", 9000)
    lines = (np.arange(50_001 // length * length) % 97).reshape(-1, length).tolist()
    text = io.StringIO("\n".join(" ".join(map(str, line)) for line in lines))
    for corpus in ({"sentences": Passes(lines)}, {"corpus_file": text}):
        model = small(**corpus, workers=workers, window=1, negative=1)
        offered = [(epoch.tokens, epoch.trained_tokens) for epoch in model.history]
        assert offered == [(len(lines) * length,) * 2] * 2


def test_an_iterable_is_read_each_epoch_unless_cached(small, sentences):
    for cache, passes in [(False, 4), (True, 1)]:
        small(corpus := Passes(sentences), epochs=3, cache_corpus=cache)
        assert corpus.count == passes
        model = small(epochs=3, cache_corpus=cache)
        model.build_vocab(corpus := Passes(sentences))
        model.train(corpus)
        assert corpus.count == passes


def test_an_iterable_may_change_between_epochs(small, sentences, hooks):
    corpus = Passes(sentences)
    model = small(corpus, epochs=3, callbacks=[hooks(on_epoch_end=lambda _: sentences.pop())])
    assert [epoch.tokens for epoch in model.history] == [3600, 3588, 3576]


def test_totals_spare_a_counting_pass(small, sentences):
    for totals, passes in [({}, 3), ({"total_words": 3600}, 2), ({"total_examples": 300}, 2)]:
        small(sentences).train(corpus := Passes(sentences), **totals)
        assert corpus.count == passes


def test_the_measured_size_wins_over_a_wrong_total(small, sentences, assert_same):
    told, untold = small(sentences), small(sentences)
    told.train(sentences, total_examples=1, total_words=7)
    untold.train(sentences)
    assert_same(told, untold)


def test_an_epoch_with_no_tokens_is_an_error(small, sentences):
    with pytest.raises(ValueError, match=r"no tokens.*cache_corpus=True"):
        small(Passes(iter(sentences)))
    model = small(spent := iter(sentences))
    with pytest.raises(ValueError, match="read before"):
        model.train(spent)


@pytest.mark.parametrize("wrap", [iter, Passes])
def test_held_out_text_leaves_the_cache_alone(small, sentences, assert_same, wrap):
    model, corpus = small(cache_corpus=True), wrap(sentences)
    model.build_vocab(corpus)
    assert model.held_out_loss(wrap(sentences[:9])) == model.held_out_loss(sentences[:9])
    model.train(corpus)
    assert_same(model, small(sentences))


@pytest.mark.parametrize("cache", [False, True])
def test_ids_are_not_reused_after_the_vocabulary_changes(small, sentences, assert_same, cache):
    models = {small(cache_corpus=cache): Passes(sentences), small(): sentences}
    for model, corpus in models.items():
        model.build_vocab(corpus)
        model.wv.sort_by_descending_frequency()
        model.train(corpus)
    assert_same(*models)


def test_a_spent_iterator_cannot_follow_the_vocabulary(small, sentences):
    model = small()
    model.build_vocab(corpus := iter(sentences))
    model.wv.sort_by_descending_frequency()
    with pytest.raises(ValueError, match="vocabulary has changed"):
        model.train(corpus)


def test_normalising_any_source(small, sentences, assert_same):
    prose = [[f"“{line[0].title()},{line[1].upper()}", "—", *line[2:]] for line in sentences]
    text = io.StringIO("\n".join(map(" ".join, prose)))
    for model in (
        small(prose, normalize=True),
        small(Passes(prose), normalize=True),
        small(corpus_file=text, normalize=True),
        small(LineSentence(text), normalize=True),
        small(LineSentence(text, normalize=True)),
    ):
        assert_same(model, small(sentences))


class Stream:
    def __init__(self, lines, length):
        self.lines, self.length = lines, length

    def __iter__(self):
        return iter(self.lines)

    def __len__(self):
        if self.length is None:
            raise NotImplementedError
        return self.length


@pytest.mark.parametrize("length", [None, 3])
def test_a_useless_length_leaves_the_schedule_right(small, sentences, assert_same, length):
    model = small()
    model.build_vocab(sentences)
    model.train(Stream(sentences, length), total_examples=len(sentences))
    assert_same(model, small(sentences))


def test_an_iterable_that_has_grown_is_counted_again(small, sentences, assert_same):
    stream, model, expected = Stream(sentences[:30], None), small(), small()
    model.build_vocab(stream)
    expected.build_vocab(stream.lines)
    stream.lines = sentences
    model.train(stream, total_examples=len(sentences))
    expected.train(sentences)
    assert_same(model, expected)


def test_a_wrong_total_that_cannot_be_checked_is_reported(small, sentences, caplog):
    small(sentences).train(Stream(sentences, None), total_examples=len(sentences) // 10)
    assert caplog.text.count("10 times as long as expected") == 1
