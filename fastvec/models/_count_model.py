"""The state of a GloVe or RandWalk model: its settings, its parameters and its file."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, BinaryIO, ClassVar, Self

import numpy as np

from fastvec._checks import positive_number, real_number
from fastvec._files import StrPath
from fastvec._native import core
from fastvec.corpus.words import Counts
from fastvec.formats import model_file
from fastvec.formats.model_file import StoredModel
from fastvec.models import _settings
from fastvec.models._counting import checked_counting
from fastvec.models._iterative import IterativeTrainer
from fastvec.models.keyedvectors import KeyedVectors
from fastvec.training.parameters import Parameters
from fastvec.training.ranks import shared
from fastvec.training.rounds import divergence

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
FREE_TO_CHANGE = ("workers", "memory", "deterministic")  # When a run resumes.


class CountModel[Data, Session](IterativeTrainer[Data, Session]):
    vector_size: int
    workers: int
    learning_rate: float
    x_max: float
    exponent: float
    grad_clip: float | None
    memory: float
    deterministic: bool
    wv: KeyedVectors
    _word_counts: Counts | None
    _asked_counting: dict[str, Any]  # The constructor's arguments for counting.
    _counting: dict[str, Any]  # All those that the first counts were made with.
    _blocks: int | None = None  # Set while it trains. A resumed run keeps them, and so its bits.

    _KIND: ClassVar[str]
    _SETTINGS: ClassVar[Checks]
    _FIXED_SETTINGS: ClassVar[tuple[str, ...]]  # Those that the parameters are made for.
    _IS_TIED: ClassVar[bool]

    @abstractmethod
    def _output_sides(self) -> tuple[int, ...]:
        """The tables that add up to `wv`."""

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

    def _require_finite(self) -> None:
        if not self._trained.is_finite():
            raise shared(divergence(self.learning_rate))

    def _to_stored(self) -> StoredModel:
        stored = self.wv.to_stored()
        stored.kind = self._KIND
        stored.settings |= self._check_settings() | self._stored_history()
        if self._parameters is None:
            return stored
        stored.settings |= {"counting": self._counting, "blocks": self._blocks}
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
            for name in self._SETTINGS.keys() - FREE_TO_CHANGE:  # Callbacks may have set them.
                setattr(self, name, stored.settings[name])
            self._take_state(stored)
            blocks = stored.settings["blocks"]
            if blocks is not None and (blocks < 1 or core.STRIPS % blocks):
                raise ValueError(f"it has {blocks} blocks")
        self._blocks = blocks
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
