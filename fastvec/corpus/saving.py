"""Saving a corpus as ids, so that later runs need not read its text."""

import numpy as np
from numpy.typing import NDArray

from fastvec._checks import switch, worker_count
from fastvec._files import StrPath, atomic_output, check_writable, local_file
from fastvec._parallel import file_threads, map_in_order
from fastvec.corpus.encoded import Size
from fastvec.corpus.saved_file import Facts, Section, Writer
from fastvec.corpus.scan import Draft, read
from fastvec.corpus.scratch import check_scratch_dir
from fastvec.corpus.shares import Share
from fastvec.corpus.sources import CorpusFile, Sentences, TokenLists, as_source
from fastvec.corpus.text_files import TextFiles, local_path
from fastvec.corpus.word_counts import Tally, sums_of
from fastvec.corpus.words import is_utf8

# Words are saved in bands of falling count. A run's vocabulary then has the first numbers, and
# the table that renumbers them is small and dense.
_BAND_FLOORS = np.array([4096, 256, 64, 16, 8, 5, 3, 2, 1])
_MOST_WORDS = 2**31 - 1


def encode_corpus(
    sentences: Sentences | None = None,
    corpus_file: CorpusFile | None = None,
    *,
    output: StrPath,
    encoding: str | None = None,
    unicode_errors: str = "strict",
    normalize: bool = False,
    workers: int | None = None,
    scratch_dir: StrPath | None = None,
    progress: bool = False,
) -> Size:
    """Save a corpus's ids, with every word and its count. Return its tokens and sentences.

    `output` then serves as any `corpus_file`, with any `min_count`, and gives the same result
    as the text. It is replaced only once it is complete.
    """
    threads = file_threads(worker_count("workers", workers))
    normalize = switch("normalize", normalize)
    source = as_source(
        sentences,
        corpus_file,
        encoding=encoding,
        unicode_errors=unicode_errors,
        normalize=normalize,
    )
    check_writable(output)
    check_scratch_dir(scratch_dir)
    if isinstance(source, TextFiles) and (target := local_file(output)):
        paths = filter(None, map(local_path, source.files))
        if any(map(target.samefile, paths)):
            raise ValueError(f"output is {output}, which is in the corpus; choose another path")
    share = Share(source, 0, 1, scratch_dir)
    draft = read(source, share, threads, True, None, progress, scratch_dir)
    size = draft.size
    if not size.tokens:
        raise ValueError(f"{source} holds no words")
    if isinstance(source, TokenLists):
        size = size._replace(sentences=source.sentences_read)
    with atomic_output(output) as file:
        writer = Writer(file)
        words, is_text = _write_words(writer, draft, threads)
        writer.finish(Facts(*size, bool(source.normalize), is_text), words, draft.ids)
    return size


def _bands(tally: Tally) -> NDArray[np.uint8]:
    return np.searchsorted(-_BAND_FLOORS, -tally.counts).astype(np.uint8)


def _write_words(writer: Writer, draft: Draft, threads: int) -> tuple[list[list[Section]], bool]:
    """Write every word, renumber the draft to match, and tell whether all are UTF-8."""
    sizes = np.zeros(len(_BAND_FLOORS), np.int64)
    for total, _ in sums_of(draft.tallies, threads):
        sizes += np.bincount(_bands(total), minlength=len(sizes))
    if sizes.sum() > _MOST_WORDS:
        raise ValueError(f"an encoded corpus holds at most {_MOST_WORDS:,} distinct words")

    next_numbers, done = sizes.cumsum() - sizes, [0] * len(draft.tallies)
    sections: list[list[list[Section]]] = [[] for _ in sizes]
    # Once a group is added up its `first_seen` is spare, and takes the numbers: on disk, if large.
    columns = [tally.first_seen for tally, _, _ in draft.tallies]
    is_text = True
    for total, places in sums_of(draft.tallies, threads):
        bands, numbers = _bands(total), np.empty(len(total.counts), np.int32)
        for band in np.flatnonzero(np.bincount(bands)):
            chosen = np.flatnonzero(bands == band)
            numbers[chosen] = next_numbers[band] + np.arange(len(chosen))
            next_numbers[band] += len(chosen)
            sections[band].append(writer.add_words(total.take(chosen)))
        for which, ids in enumerate(places):
            columns[which][done[which] :][: len(ids)] = numbers[ids]
            done[which] += len(ids)
        is_text = is_text and is_utf8(total.text.tobytes())

    def renumber(place: int) -> None:
        draft.renumber(place, columns[place].astype(np.int32))

    list(map_in_order(renumber, range(len(columns)), threads))
    return [piece for band in sections for piece in band], is_text
