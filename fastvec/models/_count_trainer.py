"""What GloVe and RandWalk share: fitting the logarithms of counts by AdaGrad."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastvec._files import StrPath
from fastvec._native import core
from fastvec._progress import Meter
from fastvec.corpus.sources import CorpusFile, Sentences
from fastvec.counts.triangle import Budget
from fastvec.models._count_model import FREE_TO_CHANGE, CountModel
from fastvec.models._counting import require_counting
from fastvec.models._iterative import Epoch, RunOptions
from fastvec.models.cooccurrence import Cooccurrence, counts_from
from fastvec.training.checkpoints import Position
from fastvec.training.epoch import chosen_isa
from fastvec.training.ranks import Ranks, shared
from fastvec.training.rounds import Fitting, Sums, run_rounds
from fastvec.training.tiles import Tiles, choose_layout, make_tiles

_RUN_ARGUMENTS = ("callbacks", "checkpoint", "checkpoint_minutes", "checkpoint_epochs")
_INSTEAD = {
    "eta": "learning_rate=",
    "alpha": "learning_rate= for Word2Vec's alpha, or exponent= for that of Stanford's GloVe",
}


@dataclass
class Job:
    """What one training call works through."""

    counts: Cooccurrence
    tiles: Tiles | None = None
    weighting: tuple[float, float] | None = None  # That which the tiles were made with.


class CountTrainer(CountModel[Job, Tiles]):
    """A subclass says what a count is predicted from."""

    progress = False
    scratch_dir: StrPath | None = None
    counts: Cooccurrence | None = None  # The last that were trained on. They are not saved.

    _unit = "counts"
    _ranks = Ranks()
    _waiting = RunOptions()  # From a constructor that had nothing to train on.
    _is_training = False

    @property
    @abstractmethod
    def _fixes_biases(self) -> bool:
        """Whether the biases are the log counts, so that the vectors' product fits PMI."""

    @abstractmethod
    def _check_counts(self, counts: Cooccurrence) -> None:
        """Refuse counts that the settings cannot serve."""

    @property
    def _fits_squared_norm(self) -> bool:
        return self._IS_TIED and not self._fixes_biases

    @property
    def _learns_biases(self) -> bool:
        return not self._IS_TIED and not self._fixes_biases

    def _epoch_rate(self) -> float:
        return self.learning_rate

    def _construct(self, arguments: dict[str, Any]) -> None:
        """Take a constructor's arguments, and train if they name any data."""
        counting = arguments["counting"]
        require_counting(self._KIND, counting, _INSTEAD)
        self._start(arguments)
        self._asked_counting = counting
        self.progress, self.scratch_dir = arguments["progress"], arguments["scratch_dir"]
        self._waiting = RunOptions.checked(
            comm=arguments["comm"], **{name: arguments[name] for name in _RUN_ARGUMENTS}
        )
        self._ranks = self._waiting.ranks
        data = [arguments[name] for name in ("counts", "corpus_file", "sentences")]
        if any(given is not None for given in data):
            self.train(*data)

    def __getstate__(self) -> dict[str, Any]:
        """Pickles and copies leave out the counts, the user's functions, checkpoints and MPI."""
        left_out = ("counts", "_waiting", "_ranks", "_is_training", "_blocks")
        return {name: value for name, value in vars(self).items() if name not in left_out}

    def train(
        self,
        counts: Cooccurrence | None = None,
        corpus_file: CorpusFile | None = None,
        sentences: Sentences | None = None,
        *,
        epochs: int | None = None,
        callbacks: Iterable[Any] = (),
        checkpoint: StrPath | None = None,
        checkpoint_minutes: float | None = None,
        checkpoint_epochs: int | None = None,
    ) -> None:
        """Train further: on the last counts, on others with the same words, or on more text.

        Text is counted as the first counts were, for the words that the model has. AdaGrad's sums
        carry on, so two calls of 5 epochs equal one of 10. `epochs` replaces the model's own.
        """
        if self._is_training:
            raise RuntimeError("this model is training already")
        if epochs is not None:
            self.epochs = self._SETTINGS["epochs"]("epochs", epochs)
        self._check_settings()
        chosen_isa()
        arguments = locals()
        options = RunOptions.checked(
            comm=self._ranks.comm,
            progress=self.progress,
            **{name: arguments[name] for name in _RUN_ARGUMENTS},
        )
        options = options._replace(
            callbacks=options.callbacks or self._waiting.callbacks,
            checkpoints=options.checkpoints if checkpoint else self._waiting.checkpoints,
        )
        if counts is None and corpus_file is None and sentences is None:
            counts = self.counts
        self.counts = self._adopt(self._counts_from(counts, corpus_file, sentences))
        self._waiting = RunOptions()
        try:
            self._is_training = True
            self._fit(Job(self.counts), self.counts.nnz, options)
        except FloatingPointError:
            self._parameters = None  # They are ruined. `wv` still holds the last sound vectors.
            raise
        finally:
            self._is_training, self._blocks = False, None

    def _counts_from(self, counts: Any, corpus_file: Any, sentences: Any) -> Cooccurrence:
        counting = self._asked_counting
        if counts is not None and (self._parameters or self.counts):
            counting = {}
        elif self._parameters and (corpus_file is not None or sentences is not None):
            if not self._counting:
                raise ValueError("the model's first counts were not made from text; pass counts")
            counting = self._counting | {"vocabulary": self._keys}
        both = {"seed": self.seed, "memory": self.memory, "scratch_dir": self.scratch_dir}
        return counts_from(
            counts,
            corpus_file,
            sentences,
            workers=self.workers,
            progress=self.progress,
            shared=both | {"comm": self._ranks.comm},
            **{name: value for name, value in counting.items() if name != "seed"},
        )

    def _adopt(self, counts: Cooccurrence) -> Cooccurrence:
        """Make the parameters for these counts, or see that they fit the ones there are."""
        self._check_counts(counts)
        if not counts.nnz:
            raise shared(ValueError("there are no counts: no two known words stood in one window"))
        if not counts.counting and (largest := counts.matrix.largest) < min(1, self.x_max / 100):
            raise shared(
                ValueError(
                    f"the largest count is {largest:.3g}, so all would weigh next to nothing;"
                    " pass counts and not probabilities, or lower x_max to their scale"
                )
            )
        if self._parameters is None:
            self._make_parameters(counts.index_to_key, counts.context_keys)
            self._word_counts, self._counting = counts.word_counts, counts.counting
            self.history = []
            seed = self._ranks.broadcast(np.random.SeedSequence(self.seed))
            self._trained.randomise(seed, biases_too=self._learns_biases)
        elif (counts.index_to_key, counts.context_keys) != (self._keys, self._context_keys):
            raise ValueError(
                "these counts have other words than the model, or another order; count with"
                " vocabulary=model.wv.index_to_key, or pass the text itself"
            )
        if self._fixes_biases:
            self._trained.fix_biases(counts.row_sums(), counts.column_sums())
        self._publish()
        return counts

    @contextmanager
    def _session(self, job: Job) -> Iterator[Tiles]:
        self._check_settings()
        self._check_counts(job.counts)
        parameters, ranks = self._trained, self._ranks
        budget = Budget.checked(self.memory, self.scratch_dir, self.workers)
        if job.tiles is None or job.weighting != (self.x_max, self.exponent):
            matrix, job.tiles = job.counts.matrix, None
            layout = choose_layout(matrix, parameters, budget, ranks.size)
            self._blocks = self._blocks or ranks.broadcast(layout.blocks)
            job.weighting = (self.x_max, self.exponent)
            seed = np.random.SeedSequence(self.seed, spawn_key=(1,))
            layout = layout._replace(blocks=self._blocks)
            job.tiles = make_tiles(matrix, layout, job.weighting, seed, budget, ranks.rank)
        try:
            yield job.tiles
        except KeyboardInterrupt:
            self._publish()  # What was learnt so far can still be used.
            raise
        self._require_finite()
        self._publish()

    def _advance(
        self,
        session: Tiles,
        position: Position,
        epochs: int,
        meter: Meter,
        should_pause: Callable[[], bool],
    ) -> Epoch | None:
        parameters, rate = self._trained, self._epoch_rate()
        kernel = core.RecordKernel(
            isa=chosen_isa(),
            dimensions=self.vector_size,
            vectors=parameters.vectors,
            biases=parameters.biases,
            squared_norm=self._fits_squared_norm,
            learn_biases=self._learns_biases,
            rate=rate,
            clip=self.grad_clip or np.inf,
        )
        fitting = Fitting(kernel, parameters, session, self.workers, self._ranks, rate)
        sums = run_rounds(fitting, position, meter, should_pause)
        if sums is None:
            return None
        records = int(sums.records)
        return Epoch(sums.loss / records, records, 0, records)

    def _units_done(self, job: Job, position: Position) -> int:
        return int(Sums.of(position.sums).records)

    def _fingerprint(self, job: Job) -> dict[str, Any]:
        settings = {
            name: value
            for name, value in self._check_settings().items()
            if name not in FREE_TO_CHANGE
        }
        return settings | {"the data": job.counts.fingerprint}
