"""The one pass over a corpus: threads count words and write provisional ids."""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from fastvec._files import StrPath
from fastvec._native import core
from fastvec._pages import release_pages
from fastvec._parallel import file_threads, map_in_order
from fastvec._progress import Meter
from fastvec.corpus.counters import Counter, Counters
from fastvec.corpus.encoded import EncodedCorpus, Size
from fastvec.corpus.ranks import Comm, counts_of_all_ranks, failing_together, require_same_corpus
from fastvec.corpus.saved_ids import SavedIds
from fastvec.corpus.scratch import Scratch, check_scratch_dir
from fastvec.corpus.shares import Share
from fastvec.corpus.sources import Source, TokenLists
from fastvec.corpus.text_files import TextFiles
from fastvec.corpus.word_counts import SortedTally, WordCounts
from fastvec.corpus.words import Ids

_STRETCHES_RESIDENT = 16  # Each is a block's ids. A thread releases mapped pages this often.


@dataclass
class Draft:
    """Ids as the threads wrote them, each of which refers to one of several tallies."""

    ids: Ids
    size: Size
    tallies: list[SortedTally]
    stretches: list[list[slice]]  # For each of the tallies, the ids that refer to it.

    def renumber(self, place: int, numbers: Ids) -> None:
        """Give the words of one tally these numbers, in place."""
        lookup = np.empty_like(numbers)
        lookup[self.tallies[place].ids] = numbers
        release_pages(self.tallies[place].ids)
        for done, stretch in enumerate(self.stretches[place], 1):
            core.renumber(self.ids[stretch], lookup)
            if done % _STRETCHES_RESIDENT == 0:
                release_pages(self.ids)
        release_pages(self.ids)

    def encode(self, vocabulary: core.WordTable, threads: int) -> Ids:
        def renumber(place: int) -> None:
            words = self.tallies[place].tally.words
            self.renumber(place, vocabulary.encode_words(*words, add=False))

        list(map_in_order(renumber, range(len(self.tallies)), threads))
        return self.ids


@dataclass
class Scan:
    """What one pass learnt. `counts` and `total_size` cover all ranks; the rest is this one's."""

    counts: WordCounts
    size: Size
    total_size: Size
    draft: Draft | SavedIds | None
    comm: Comm = None

    def encode(self, vocabulary: core.WordTable, workers: int | None) -> EncodedCorpus:
        """Turn the provisional ids into the vocabulary's. Every rank must call this, only once."""
        draft, self.draft = self.draft, None
        assert draft is not None
        with failing_together(self.comm):
            return EncodedCorpus(draft.encode(vocabulary, file_threads(workers)), self.size)


def scan(
    source: Source,
    workers: int | None,
    *,
    keep_ids: bool = True,
    most_words: int | None = None,
    progress: bool = False,
    scratch_dir: StrPath | None = None,
    comm: Comm = None,
) -> Scan:
    """Read `source` once, in bounded memory. `most_words` may lower the bound.

    With an mpi4py communicator, every rank passes the same, whole corpus and gets the ids of its
    share, which may be empty. So an iterable cannot be read afresh each epoch: pass `cache=True`
    to `as_source`. An error on one rank is raised on all.
    """
    threads = file_threads(workers)
    rank, ranks = (0, 1) if comm is None else (comm.Get_rank(), comm.Get_size())
    with failing_together(comm):
        check_scratch_dir(scratch_dir)
        share = Share(source, rank, ranks, scratch_dir)
        if not (saved := SavedIds.of(source, rank, ranks, scratch_dir)):
            draft = read(source, share, threads, keep_ids, most_words, progress, scratch_dir)
    if ranks > 1:
        require_same_corpus(comm, saved.description if saved else share.description)
    if saved:
        return Scan(saved.counts, saved.size, saved.total_size, saved if keep_ids else None, comm)
    if ranks == 1:
        counts, sizes = WordCounts.from_tallies(draft.tallies, threads), [draft.size]
    else:
        counts = counts_of_all_ranks(draft.tallies, comm, scratch_dir)
        sizes = comm.allgather(draft.size)
    total = Size(*map(sum, zip(*sizes, strict=True)))
    if isinstance(source, TokenLists):  # Its empty sentences count too.
        total = total._replace(sentences=source.sentences_read)
    size = total if ranks == 1 else draft.size
    return Scan(counts, size, total, draft if keep_ids else None, comm)


def read(
    source: Source,
    share: Share,
    threads: int,
    keep_ids: bool,
    most_words: int | None,
    progress: bool,
    scratch_dir: StrPath | None,
) -> Draft:
    if isinstance(source, TextFiles):
        cutter = core.LineCutter(source.longest_sentence, source.keep_line_ends)
    else:
        cutter = core.LineCutter(None, True)
    counters = Counters(source, threads, most_words, scratch_dir)
    id_store = Scratch(folder=scratch_dir)
    stretches: defaultdict[Counter, list[slice]] = defaultdict(list)
    results = map_in_order(counters.encode, share.blocks(), threads)
    with Meter("Reading", None, progress) as meter, closing(results):
        for counter, ids in results:
            tokens_before = cutter.tokens
            ids = cutter.cut(ids)
            place = id_store.append(ids if keep_ids else ids[:0])
            stretches[counter].append(slice(place.start // 4, place.stop // 4))
            meter.advance(cutter.tokens - tokens_before)
    id_store.append(cutter.finish())
    return Draft(
        id_store.view(np.int32),
        Size(cutter.tokens, cutter.lines),
        counters.tallies(list(stretches), threads),
        list(stretches.values()),
    )
