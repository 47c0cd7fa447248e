"""One pass of the word2vec kernel over a corpus: chunks, rates, threads and totals."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from fastvec._native import core
from fastvec._parallel import map_in_order
from fastvec._progress import Meter
from fastvec.corpus.encoded import Corpus
from fastvec.corpus.words import Ids

# Large chunks keep the GIL idle; small ones let the threads of a small corpus finish together.
LARGEST_CHUNK, SMALLEST_CHUNK, CHUNKS_A_WORKER = 1 << 17, 1 << 11, 8
_IDS_A_HOT_ROW = 64  # Each chunk copies and merges them all, so many call for a larger one.

# Guessing costs 0.69 a prediction. Training that works never comes near this.
_DIVERGED_LOSS = 10.0


class DivergenceError(FloatingPointError):
    """Training blew up at the learning rate that is the argument."""

    def __str__(self) -> str:
        return f"training diverged at a learning rate of about {self.args[0]:.3g}; lower alpha"


class Trainer(NamedTuple):
    kernel: core.Word2VecKernel
    threads: int
    hot_rows: int = 0


class Totals(NamedTuple):
    loss: float = 0.0
    examples: int = 0
    predictions: int = 0
    tokens: int = 0
    trained: int = 0

    @classmethod
    def of(cls, sums: Sequence[float]) -> Totals:
        """From floats, as a checkpoint or an MPI message holds them. No sums are all zeros."""
        loss, *counts = sums if len(sums) else cls()
        if len(counts) != len(cls._fields) - 1:
            raise ValueError(f"the checkpoint is damaged (its sums are {sums})")
        return cls(float(loss), *map(int, counts))

    def plus(self, other: Totals) -> Totals:
        return Totals._make(mine + theirs for mine, theirs in zip(self, other, strict=True))

    def checked(self, rate: float) -> Totals:
        if rate and not self.loss <= _DIVERGED_LOSS * self.predictions:
            raise DivergenceError(rate)
        return self

    @property
    def mean_loss(self) -> float:
        return self.loss / max(self.examples, 1)


def chosen_isa() -> str:
    """The instruction set to train with: the fastest that can run here, or FASTVEC_ISA."""
    usable = core.usable_isas()
    isa = os.environ.get("FASTVEC_ISA") or usable[0]
    if isa not in usable:
        raise ValueError(f"FASTVEC_ISA is {isa!r}, but this machine runs only {', '.join(usable)}")
    return isa


class Chunk(NamedTuple):
    """The arguments of one call to the kernel."""

    ids: Ids
    begin: int
    end: int
    position: int
    seed: int
    begin_rate: float
    end_rate: float

    @property
    def step_after(self) -> int:
        """How many of the epoch's ids are done once this chunk is."""
        return self.position + self.end

    def part(self, number: int, parts: int) -> Chunk:
        """One of the equal parts that make up this chunk."""
        begin, end = (
            self.begin + (self.end - self.begin) * edge // parts for edge in (number, number + 1)
        )
        slope = (self.end_rate - self.begin_rate) / (self.end - self.begin)
        first, last = (self.begin_rate + slope * (at - self.begin) for at in (begin, end))
        return self._replace(begin=begin, end=end, begin_rate=first, end_rate=last)


def fair_chunk_size(corpus: Corpus, trainer: Trainer) -> Callable[[Ids], int]:
    largest = max(LARGEST_CHUNK, _IDS_A_HOT_ROW * trainer.hot_rows)

    def size(ids: Ids) -> int:
        fair_size = max(corpus.size.tokens, len(ids)) // (CHUNKS_A_WORKER * trainer.threads)
        return min(max(fair_size, SMALLEST_CHUNK), largest)

    return size


def chunks_of(
    corpus: Corpus,
    rates: tuple[float, float],
    seed: int,
    next_size: Callable[[Ids], int],
    start: int = 0,
) -> Iterator[Chunk]:
    """Together, these cover each of the epoch's ids once, but for the first `start`."""

    def rate_at(share: float) -> float:
        return rates[0] + (rates[1] - rates[0]) * min(share, 1)

    position, share = 0, 0.0
    for ids, first, last, share_after in corpus.epoch():
        slope = (share_after - share) / max(last - first, 1)
        end = first + max(start - position, 0)
        while (begin := end) < last:
            end = min(begin + next_size(ids), last)
            begin_rate, end_rate = (rate_at(share + slope * (at - first)) for at in (begin, end))
            yield Chunk(ids, begin, end, position - first, seed, begin_rate, end_rate)
        position, share = position + last - first, share_after


def run_chunks(
    trainer: Trainer,
    chunks: Iterator[Chunk],
    totals: Totals,
    meter: Meter,
    should_pause: Callable[[], bool] = lambda: False,
) -> tuple[Totals, int | None]:
    """Train on racing threads. Return the new totals, and the step of a pause or else None."""
    kernel, threads, _ = trainer
    paused_at = None

    def until_a_pause() -> Iterator[Chunk]:
        nonlocal paused_at
        for chunk in chunks:
            yield chunk
            if should_pause():
                paused_at = chunk.step_after
                return

    def train(chunk: Chunk) -> Totals:
        return Totals(*kernel.train(*chunk)).checked(chunk.begin_rate)

    results = map_in_order(train, until_a_pause(), threads, kernel.stop)
    with closing(results):
        for result in results:
            totals = totals.plus(result)
            meter.advance(result.tokens, totals.mean_loss)
    return totals, paused_at
