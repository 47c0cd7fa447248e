"""What GloVe and RandWalk share: fitting the logarithms of counts by AdaGrad."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO, ClassVar, Self

import numpy as np

from fastvec._checks import positive_number, real_number
from fastvec._files import StrPath
from fastvec._native import core
from fastvec._progress import Meter
from fastvec.corpus.sources import CorpusFile, Sentences
from fastvec.counts.triangle import Budget
from fastvec.formats import model_file
from fastvec.formats.model_file import StoredModel
from fastvec.models import _settings
from fastvec.models._counting import COUNTING, checked_counting
from fastvec.models._iterative import Epoch, IterativeTrainer, RunOptions
from fastvec.models.cooccurrence import Cooccurrence, counts_from
from fastvec.models.keyedvectors import KeyedVectors
from fastvec.training.checkpoints import Position
from fastvec.training.epoch import chosen_isa
from fastvec.training.parameters import Parameters
from fastvec.training.ranks import Ranks, shared
from fastvec.training.rounds import Fitting, Sums, divergence, run_rounds
from fastvec.training.tiles import Tiles, choose_layout, make_tiles

Checks = Mapping[str, Callable[[str, Any], Any]]

_LARGEST = float(np.finfo(np.float32).max)
SHARED_SETTINGS: Checks = {
    **{name: _settings.SETTINGS[name] for name in ("vector_size", "epochs", "seed", "workers")},
    "learning_rate": lambda name, value: positive_number(name, value, 1e6),
    "x_max": lambda name, value: positive_number(name, value, _LARGEST),
    "exponent": lambda name, value: real_number(name, value, 0, 100),
    "grad_clip": lambda name, value: None if value is None else positive_number(name, value, 1e30),
    "memory": lambda name, value: positive_number(name, value, 1e9),
    "deterministic": _settings.SETTINGS["deterministic"],
}
_FREE_TO_CHANGE = ("workers", "memory", "deterministic")  # When a run resumes.
_RUN_ARGUMENTS = ("callbacks", "checkpoint", "checkpoint_minutes", "checkpoint_epochs")
_INSTEAD = {
    "size": "vector_size=", "iter": "epochs=", "eta": "learning_rate=", "threads": "workers=",
    "window_size": "window=", "max_vocab": "max_final_vocab=",
    "alpha": "learning_rate= for Word2Vec's alpha, or exponent= for that of Stanford's GloVe",
}  # fmt: skip


@dataclass
class Job:
    """What one training call works through."""

    counts: Cooccurrence
    ranks: Ranks
    blocks: int | None = None  # Those of the run that is being resumed.
    tiles: Tiles | None = None
    weighting: tuple[float, float] | None = None  # That which the tiles were made with.


class CountTrainer(IterativeTrainer[Job, Tiles]):
    """A subclass says what a count is predicted from."""

    vector_size: int
    workers: int
    learning_rate: float
    x_max: float
    exponent: float
    grad_clip: float | None
    memory: float
    deterministic: bool
    wv: KeyedVectors
    _asked_counting: dict[str, Any]  # The constructor's arguments for counting.
    _counting: dict[str, Any]  # All those that the first counts were made with.

    progress = False
    scratch_dir: StrPath | None = None
    counts: Cooccurrence | None = None  # The last that were trained on. They are not saved.

    _KIND: ClassVar[str]
    _SETTINGS: ClassVar[Checks]
    _FIXED_SETTINGS: ClassVar[tuple[str, ...]]  # Those that the parameters are made for.
    _IS_TIED: ClassVar[bool]
    _unit = "counts"
    _ranks = Ranks()
    _waiting = RunOptions()  # From a constructor that had nothing to train on.
    _job: Job | None = None  # Set while it trains.

    @property
    @abstractmethod
    def _fixes_biases(self) -> bool:
        """Whether the biases are the log counts, so that the vectors' product fits PMI."""

    @abstractmethod
    def _check_counts(self, counts: Cooccurrence) -> None:
        """Refuse counts that the settings cannot serve."""

    @abstractmethod
    def _output_sides(self) -> tuple[int, ...]:
        """The tables that add up to `wv`."""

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
        for name in counting.keys() - {*COUNTING, "vocabulary"}:
            fix = f"; use {_INSTEAD[name]}" if name in _INSTEAD else ""
            raise TypeError(f"{self._KIND} has no argument {name!r}{fix}")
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

    def _start(self, settings: Mapping[str, Any]) -> None:
        vars(self).update({name: settings[name] for name in self._SETTINGS})
        self.history, self._asked_counting, self._counting = [], {}, {}
        self._parameters: Parameters | None = None
        self._check_settings()
        self.wv = KeyedVectors(self.vector_size)

    def _check_settings(self) -> dict[str, Any]:
        settings = {
            name: check(name, getattr(self, name)) for name, check in self._SETTINGS.items()
        }
        vars(self).update(settings)
        for name in self._FIXED_SETTINGS if self._parameters else ():
            if settings[name] != self._made_for[name]:
                raise ValueError(f"{name} cannot change once training has begun; make a new model")
        return settings

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}>"

    def __getstate__(self) -> dict[str, Any]:
        """Pickles and copies leave out the counts, the user's functions, checkpoints and MPI."""
        left_out = ("counts", "_waiting", "_ranks", "_job")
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
        if self._job:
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
            self._job = Job(self.counts, self._ranks)
            self._fit(self._job, self.counts.nnz, options)
        except FloatingPointError:
            self._parameters = None  # They are ruined. `wv` still holds the last sound vectors.
            raise
        finally:
            self._job = None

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

    def _make_parameters(self, keys: list[Any], context_keys: list[Any] | None) -> None:
        shape = (len(keys), len(context_keys or keys))
        self._parameters = Parameters(shape, self.vector_size, self._IS_TIED)
        self._keys, self._context_keys = list(keys), context_keys and list(context_keys)
        self._made_for = {name: getattr(self, name) for name in self._FIXED_SETTINGS}

    @property
    def _trained(self) -> Parameters:
        if self._parameters is None:
            raise AttributeError("the model has no vectors yet; call train first")
        return self._parameters

    def _keyed(self, *sides: int) -> KeyedVectors:
        vectors = self._trained.sum_of(*sides)
        if sides == (1,) and self._context_keys:
            return KeyedVectors.from_arrays(self._context_keys, vectors)
        counts = None if self._word_counts is None else self._word_counts.copy()
        return KeyedVectors.from_arrays(self._keys, vectors, counts)

    def _publish(self) -> None:
        self.wv.vectors = np.empty((0, self.vector_size), np.float32)  # Its memory is needed.
        # In place, since programs keep references to wv.
        vars(self.wv).update(vars(self._keyed(*self._output_sides())))

    @contextmanager
    def _session(self, job: Job) -> Iterator[Tiles]:
        self._check_settings()
        self._check_counts(job.counts)
        parameters, ranks = self._trained, job.ranks
        budget = Budget.checked(self.memory, self.scratch_dir, self.workers)
        if job.tiles is None or job.weighting != (self.x_max, self.exponent):
            matrix, job.tiles = job.counts.matrix, None
            layout = choose_layout(matrix, parameters, budget, ranks.size)
            job.blocks = job.blocks or ranks.broadcast(layout.blocks)
            job.weighting = (self.x_max, self.exponent)
            seed = np.random.SeedSequence(self.seed, spawn_key=(1,))
            layout = layout._replace(blocks=job.blocks)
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

    def _require_finite(self) -> None:
        if not self._trained.is_finite():
            raise shared(divergence(self.learning_rate))

    def _fingerprint(self, job: Job) -> dict[str, Any]:
        settings = {
            name: value
            for name, value in self._check_settings().items()
            if name not in _FREE_TO_CHANGE
        }
        return settings | {"the data": job.counts.fingerprint}

    def _to_stored(self) -> StoredModel:
        stored = self.wv.to_stored()
        stored.kind = self._KIND
        stored.settings |= self._check_settings() | self._stored_history()
        if self._parameters is None:
            return stored
        stored.settings |= {"counting": self._counting, "blocks": self._job and self._job.blocks}
        stored.arrays |= self._parameters.to_arrays()
        # `wv` is the user's to edit, so the parameters have keys and counts of their own.
        stored.arrays["word_keys"] = model_file.pack_keys(self._keys)
        if self._context_keys:
            stored.arrays["context_keys"] = model_file.pack_keys(self._context_keys)
        if self._word_counts is not None:
            stored.arrays["word_counts"] = self._word_counts
        return stored

    def _take_state(self, stored: StoredModel) -> None:
        arrays, settings = stored.arrays, stored.settings
        self._restore_history(settings)
        self._counting = checked_counting(settings["counting"]) if settings.get("counting") else {}
        if "word_keys" not in arrays:
            return
        contexts = arrays.get("context_keys")
        self._parameters = None
        self._make_parameters(
            model_file.unpack_keys(arrays["word_keys"]),
            None if contexts is None else model_file.unpack_keys(contexts),
        )
        self._trained.fill_from(arrays)
        self._word_counts = np.array(arrays["word_counts"]) if "word_counts" in arrays else None

    def _restore(self, stored: StoredModel) -> None:
        with model_file.reporting_damage("the checkpoint"):
            for name in self._SETTINGS.keys() - _FREE_TO_CHANGE:  # Callbacks may have set them.
                setattr(self, name, stored.settings[name])
            self._take_state(stored)
            blocks = stored.settings["blocks"]
            if blocks is not None and (blocks < 1 or core.STRIPS % blocks):
                raise ValueError(f"it has {blocks} blocks")
        if self._job:
            self._job.blocks = blocks
        self._publish()

    def save(self, fname_or_handle: StrPath | BinaryIO) -> None:
        """Write one model file, with all that further training needs but the counts."""
        if self._parameters:
            self._require_finite()
        model_file.write_model(fname_or_handle, self._to_stored())

    @classmethod
    def load(cls, fname: StrPath | BinaryIO) -> Self:
        """Read a model file. For its vectors alone, `KeyedVectors.load` is quicker."""
        stored = model_file.read_model(fname)
        stored.require_kind(cls._KIND, fname)
        self = cls.__new__(cls)
        with model_file.reporting_damage(fname):
            self._start(stored.settings)
            self._take_state(stored)
            self.wv = KeyedVectors.from_stored(stored)
        return self
