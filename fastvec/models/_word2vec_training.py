"""Running epochs on a Word2Vec model's tables."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec._checks import is_finite
from fastvec._interrupts import end_stranded_blocks
from fastvec._native import core
from fastvec._progress import Meter
from fastvec.corpus.encoded import Corpus
from fastvec.models._iterative import Epoch, IterativeTrainer
from fastvec.models._word2vec_tables import Word2VecTables
from fastvec.training import sampling, sharing
from fastvec.training.checkpoints import Position
from fastvec.training.epoch import (
    DivergenceError,
    Totals,
    Trainer,
    chosen_isa,
    chunks_of,
    fair_chunk_size,
    run_chunks,
)
from fastvec.training.gathering import Gatherer, is_worth_gathering
from fastvec.training.merge_schedule import Round, paces, rounds_of
from fastvec.training.ranks import Ranks
from fastvec.training.replicas import Replicas

logger = logging.getLogger("fastvec.models.word2vec")

type Shares = NDArray[np.float64]


@dataclass
class Job:
    """What one training call works through."""

    corpus: Corpus
    ranks: Ranks
    tokens: int  # Of all ranks.
    work: Iterator[Any] | None = None  # The rest of a paused epoch: an iterable is read only once.
    is_gathered: bool = False


type _Session = tuple[Job, Trainer | Replicas | Gatherer]


class Word2VecTraining(Word2VecTables, IterativeTrainer[Job, _Session]):
    """The part of Word2Vec that calls the kernel."""

    _logger = logger

    def get_latest_training_loss(self) -> float:
        """The summed loss since the last `train` began. `history` has each epoch's mean."""
        return self.running_training_loss

    def _check_objective(self) -> None:
        if not self.hs and not self.negative:
            raise ValueError("with hs=0 and negative=0 there is nothing to train; set one of them")
        chosen_isa()

    def _targets(self) -> Shares:
        return self._distributions().targets

    def _racing_threads(self, targets: Shares) -> int:
        most = sharing.stable_workers(
            targets,
            self._distributions().noise,
            *(self.negative, bool(self.hs), bool(self.sg), max(self.alpha, self.min_alpha)),
        )
        if most < self.workers:
            logger.info("using %d threads: with so few busy words, more would be unstable", most)
        return min(most, self.workers)

    def _row_uses(self, targets: Shares) -> dict[str, Shares]:
        """How often a token is expected to use each row of each of the kernel's tables.

        A use of an input row is one window's. That window's outputs share one use by weight.
        """
        uses = {}
        if self.negative:
            noise = self._distributions().noise
            drawn = noise * (self.negative * targets.sum() / noise.sum())
            uses["outputs"] = core.TRUE_WEIGHT * targets + drawn
        if self.hs and self._tree:
            uses["nodes"] = core.TRUE_WEIGHT * self._tree.visits(targets)
        scale = targets.sum() / max(sum(each.sum() for each in uses.values()), 1e-30)
        uses = {name: scale * each for name, each in uses.items()}
        return {"inputs": targets + uses["outputs"]} if self.tied else {"inputs": targets, **uses}

    def _kernel_settings(self, learn: bool, tokens: int) -> dict[str, Any]:
        return {
            "isa": chosen_isa(),
            "dimensions": self.vector_size,
            "window": self.window,
            "negatives": self.negative,
            "skip_gram": bool(self.sg),
            "shrink_windows": self.shrink_windows,
            "average_contexts": bool(self.cbow_mean),
            "reuse_negatives": sharing.may_reuse_negatives(bool(self.sg), self.window, tokens),
            "learn": learn,
            **sharing.PLAIN_HOGWILD._asdict(),
        }

    @contextmanager
    def _kernel_arguments(self, learn: bool) -> Iterator[dict[str, Any]]:
        """Lend the kernel the whole model."""
        distributions, scales = self._distributions(), self._input_scales()
        with self._padded_tables() as padded:
            yield {
                **self._kernel_settings(learn, distributions.tokens),
                **{role: padded[name] if name else None for role, name in self._roles().items()},
                "input_scales": None if scales is None else np.ascontiguousarray(scales),
                "keep_up_to": distributions.keep_up_to,
                "noise": distributions.alias_table if self.negative else None,
                "path_starts": self._tree.starts if self._tree else None,
                "path_steps": self._tree.steps if self._tree else None,
            }

    def _racing_trainer(self, arguments: dict[str, Any], targets: Shares) -> Trainer:
        threads, hot_rows = self._racing_threads(targets), sharing.PLAIN_HOGWILD
        if not self.tied:
            tokens = self._distributions().tokens
            hot_rows = sharing.choose_hot_rows(threads, self.vector_size, tokens, targets)
        kernel = core.Word2VecKernel(**arguments | hot_rows._asdict())
        return Trainer(kernel, threads, hot_rows.hot_rows)

    @contextmanager
    def _session(self, job: Job) -> Iterator[_Session]:
        self._check_settings()
        self._check_objective()
        distributions = self._distributions()
        settings = self._kernel_settings(True, distributions.tokens)
        job.is_gathered = job.ranks.size == 1 and is_worth_gathering(
            job.tokens, self.epochs, len(self.wv), bool(self.hs), settings
        )
        if job.is_gathered:
            scales = self._input_scales()
            with self._reserved_tables() as own:
                tree = self._tree if self.hs else None
                yield job, Gatherer(settings, own, self._roles(), distributions, tree, scales)
            return
        with self._kernel_arguments(learn=True) as arguments:
            targets = self._targets()
            arguments["typical_words"] = sampling.typical_words(targets, core.TYPICAL_WORDS)
            copies = self.workers if self.deterministic else 1
            if copies == job.ranks.size == 1:
                yield job, self._racing_trainer(arguments, targets)
                return
            racers = 1 if self.deterministic else self._racing_threads(targets)
            uses = self._row_uses(targets)
            with Replicas(arguments, uses, copies, racers, job.ranks) as replicas:
                yield job, replicas

    def _require_finite(self) -> None:
        # No loss is measured after the last updates.
        if not is_finite(np.asarray(self.wv.vectors)):
            raise DivergenceError(self.alpha)

    def _may_have_diverged(self, job: Job) -> bool:
        return not job.is_gathered

    def _units_done(self, job: Job, position: Position) -> int:
        return Totals.of(position.sums).tokens

    def _advance(
        self,
        session: _Session,
        position: Position,
        epochs: int,
        meter: Meter,
        should_pause: Callable[[], bool],
    ) -> Epoch | None:
        job, trainer = session
        fall = (self.alpha - self.min_alpha) / epochs
        rates = (self.alpha - fall * position.epoch, self.alpha - fall * (position.epoch + 1))
        totals = Totals.of(position.sums)
        if isinstance(trainer, Replicas):
            job.work = job.work or self._rounds(job, trainer, rates, position)
            totals, paused_at = trainer.run(job.work, totals, meter, should_pause)
        elif isinstance(trainer, Gatherer):
            chunks = chunks_of(job.corpus, rates, position.seed, len, position.step)
            totals, paused_at = trainer.run(chunks, totals, meter), None
        else:
            size = fair_chunk_size(job.corpus, trainer)
            job.work = job.work or chunks_of(job.corpus, rates, position.seed, size, position.step)
            totals, paused_at = run_chunks(trainer, job.work, totals, meter, should_pause)
        if paused_at is not None:
            position.step, position.sums = paused_at, list(totals)
            return None
        job.work = None
        if not totals.tokens:
            raise ValueError(
                "an epoch had no tokens; if the corpus can be read only once,"
                " pass cache_corpus=True"
            )
        if not totals.examples and (not position.epoch or self.history[-1].loss):  # Once in a row.
            logger.warning(
                "an epoch learnt nothing, since no sentence kept two words: split sentences into"
                " words, or for a tiny corpus set min_count=1 and sample=0"
            )
        self.running_training_loss += totals.loss
        self.min_alpha_yet_reached = rates[1]
        return Epoch(totals.mean_loss, totals.tokens, 0, totals.trained)

    def _rounds(
        self, job: Job, trainer: Replicas, rates: tuple[float, float], position: Position
    ) -> Iterator[Round]:
        trained = sum(epoch.tokens for epoch in self.history)
        plan = paces(trained, trainer.copies, trainer.workers, len(self.wv))
        share = job.corpus.size.tokens / job.tokens if job.ranks.size > 1 else 1
        # Each rank counts positions from 0, so one seed would give all the same negatives.
        seed = position.seed
        if not job.ranks.is_first:
            seed ^= int(np.random.PCG64(job.ranks.rank).random_raw())
        return islice(rounds_of(job.corpus, rates, seed, plan, share), position.step, None)

    def _record(self, epoch: Epoch) -> None:
        super()._record(epoch)
        self.total_train_time += epoch.seconds

    def _measure_loss(self, corpus: Corpus) -> float:
        self._check_objective()
        try:
            with self._kernel_arguments(learn=False) as arguments, Meter("", None, False) as meter:
                trainer = Trainer(core.Word2VecKernel(**arguments), self.workers)
                chunks = chunks_of(corpus, (0, 0), 0, fair_chunk_size(corpus, trainer))
                totals, _ = run_chunks(trainer, chunks, Totals(), meter)
        except KeyboardInterrupt as interrupt:
            end_stranded_blocks(interrupt)
            raise
        if not totals.examples:
            raise ValueError("the text has no sentence with two words that the model knows")
        return totals.mean_loss
