"""Offsets and counts on both sides of 2^31 and 2^32, in sparse files and untouched maps."""

import sys

import numpy as np
import pytest

from fastvec import Word2Vec
from fastvec._native import core
from fastvec.corpus import shares
from fastvec.corpus.encoded import EncodedCorpus, Size
from fastvec.corpus.saved_file import Facts, Writer
from fastvec.corpus.scan import Draft
from fastvec.corpus.scratch import Scratch
from fastvec.corpus.sources import as_source
from fastvec.corpus.vocabulary import choose_vocabulary
from fastvec.corpus.word_counts import SortedTally, Tally, WordCounts
from fastvec.corpus.words import Words, lookup_table
from tests.kernels.test_word2vec_kernel import make_job, native

pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="needs sparse files"),
    pytest.mark.parametrize("boundary", [2**31, 2**32]),
]


@pytest.fixture
def zeros(tmp_path_factory):
    """A huge array of which only the pages that are written take memory or disk."""
    path = tmp_path_factory.mktemp("sparse") / "zeros"

    def make(shape, dtype):
        array = np.memmap(path, dtype, "w+", shape=shape)
        path.unlink()
        return array

    return make


def tally_of(counts):
    tally = Tally(*Words.from_keys(counts), np.array([*counts.values()]), np.arange(len(counts)))
    return SortedTally.of(tally, lookup_table(counts).parts())


def test_counts_add_up_and_are_saved_exactly(boundary, tmp_path):
    tallies = [tally_of({"a": boundary - 1, "b": boundary - 2}), tally_of({"a": 2, "b": 1})]
    counts = WordCounts.from_tallies(tallies, 2)
    assert choose_vocabulary(counts, 1, most_words=1).keys == ["a"]
    assert choose_vocabulary(counts, boundary).counts.tolist() == [boundary + 1]
    with (tmp_path / "saved").open("wb") as file:
        writer = Writer(file)
        words = [writer.add_words(counts.tally())]
        writer.finish(Facts(2 * boundary, boundary, False, True), words, np.array([0, 1, -1]))
    model = Word2Vec(vector_size=4)
    model.build_vocab(corpus_file=tmp_path / "saved")
    model.save(tmp_path / "model")
    model = Word2Vec.load(tmp_path / "model")
    assert [model.wv.get_vecattr(word, "count") for word in "ab"] == [boundary + 1, boundary - 1]
    assert (model.corpus_total_words, model.corpus_count) == (2 * boundary, boundary)


def test_a_word_table_counts_past(boundary):
    table, words = core.WordTable(), Words.from_keys(["a"])
    core.add_counts(table, *words, np.array([boundary - 1]), np.array([0]))
    table.encode_text(b"a a")
    assert table.counts().tolist() == [boundary + 1]


def test_scratch_grows_past(boundary):
    store = Scratch(0)
    store.append(np.array([7], np.int32))
    store.size = store._file.seek(4 * (boundary - 1))
    place = store.append(np.array([1, 2, 3], np.int32))
    assert place == slice(4 * (boundary - 1), 4 * (boundary + 2))
    assert store.view(np.int32)[boundary - 2 :].tolist() == [0, 1, 2, 3]


def test_ids_are_renumbered_and_offered_past(boundary, zeros):
    ids = zeros(boundary + 2, np.int32)
    ids[-4:] = [0, 1, 1, 0]
    stretches = [[slice(boundary - 2, boundary + 2)]]
    draft = Draft(ids, Size(len(ids), 0), [tally_of({"a": 2, "b": 2})], stretches)
    corpus = EncodedCorpus(draft.encode(lookup_table("xba"), 1), draft.size)
    assert corpus.ids[-5:].tolist() == [0, 2, 1, 1, 2]
    runs = list(corpus.epoch())
    assert [run.begin for run in runs] + [len(ids)] == [0] + [run.end for run in runs]
    assert runs[-1].share_done == 1


def test_a_rank_reads_its_share_past(boundary, tmp_path):
    text = b"end of line\nfar words\n"
    with (tmp_path / "sparse").open("wb") as file:
        file.seek(boundary - 4)
        file.write(text)
    ranks = (boundary - 4 + len(text)) // 20  # So that the last share starts in the first line.
    share = shares.Share(as_source(None, tmp_path / "sparse"), ranks - 1, ranks, None)
    assert b"".join(block for _, block in share.blocks()).split() == [b"far", b"words"]
    (tmp_path / "sparse").unlink()


@pytest.mark.parametrize("skip_gram", [True, False])
def test_the_kernel_reads_ids_past(boundary, zeros, skip_gram):
    near, far = make_job(skip_gram=skip_gram), make_job(skip_gram=skip_gram)
    offset = boundary - 100
    far.ids = zeros(offset + len(near.ids), np.int32)
    far.ids[offset - 1 :] = [core.LINE_END, *near.ids]
    far.begin, far.end = near.begin + offset, near.end + offset
    near.position, far.position = offset, 0
    assert native(far) == native(near)
    assert np.array_equal(far.inputs, near.inputs)


@pytest.mark.parametrize("skip_gram", [True, False])
def test_the_kernel_updates_cells_past(boundary, zeros, skip_gram):
    """The nine words in use are the last rows, and the boundary falls among them."""
    stride = 1 << 16
    skipped = boundary // stride - 4
    jobs = make_job(skip_gram=skip_gram), make_job(skip_gram=skip_gram)
    for job, width in zip(jobs, (32, stride), strict=True):
        for name in ("inputs", "outputs"):
            table = zeros((skipped + 9, width), np.float32)
            table[skipped:, :32] = getattr(job, name)
            setattr(job, name, table)
        job.ids[job.ids >= 0] += skipped
        job.keep_up_to = np.pad(job.keep_up_to, (skipped, 0))
        job.noise = core.alias_table(np.pad(np.ones(9), (skipped, 0)))
    narrow, wide = jobs
    assert native(wide) == native(narrow)
    assert np.array_equal(wide.inputs[skipped:, :32], narrow.inputs[skipped:])
    assert np.array_equal(wide.outputs[skipped:, :32], narrow.outputs[skipped:])
    assert not np.array_equal(wide.inputs[-1, :32], make_job().inputs[-1])
