"""What every iterative trainer shares: the epoch loop, its records, callbacks and checkpoints."""

import dataclasses
import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from fastvec._checks import whole_number
from fastvec._files import StrPath
from fastvec._interrupts import end_stranded_blocks
from fastvec._progress import Meter
from fastvec.formats import model_file
from fastvec.formats.model_file import StoredModel
from fastvec.models.callbacks import call_hook, checked_callbacks
from fastvec.training import checkpoints
from fastvec.training.checkpoints import CheckpointPlan, Position
from fastvec.training.ranks import Ranks

_BYTES_A_KEY = 16  # Roughly, in a model file.


@dataclasses.dataclass(frozen=True)
class Epoch:
    """One epoch of training.

    `loss` is the mean over examples: context-centre pairs for skip-gram, windows for CBOW, and
    nonzero counts for the trainers that fit counts. `tokens` counts all the tokens, or counts,
    that were read, and `trained_tokens` those known and not subsampled away.
    """

    loss: float
    tokens: int
    seconds: float
    trained_tokens: int


class RunOptions(NamedTuple):
    """How one training call runs. None of this changes what is learnt, or is saved."""

    callbacks: Sequence[Any] = ()
    checkpoints: CheckpointPlan = CheckpointPlan()
    ranks: Ranks = Ranks()
    progress: bool = False

    @classmethod
    def checked(
        cls,
        *,
        callbacks: Iterable[Any] | None = (),
        checkpoint: StrPath | None = None,
        checkpoint_minutes: float | None = None,
        checkpoint_epochs: int | None = None,
        comm: Any = None,
        progress: bool = False,
    ) -> Self:
        """From the arguments that every trainer takes. Call this before reading any data."""
        ranks = Ranks(comm)
        plan = CheckpointPlan.checked(checkpoint, checkpoint_minutes, checkpoint_epochs)
        callbacks = checked_callbacks(callbacks)
        return cls(callbacks, plan.agreed(ranks), ranks, progress and ranks.is_first)


class IterativeTrainer[Data, Session](ABC):
    """A model that learns in epochs. A subclass fills in the abstract methods and calls `_fit`.

    `Data` is what is trained on, and `Session` what an epoch needs at hand, such as a kernel.
    On MPI, every rank calls each of these methods at the same points.
    """

    epochs: int
    seed: int | None
    history: list[Epoch]
    train_count = 0  # The training calls that have finished.

    _unit = "tokens"
    _logger = logging.getLogger("fastvec.models")
    _stop_requested = False

    def stop_training(self) -> None:
        """From a callback: train no further epoch. The training call then returns as usual."""
        self._stop_requested = True

    @abstractmethod
    def _session(self, data: Data) -> AbstractContextManager[Session]:
        """Make ready to train. The block ends before each callback and each checkpoint."""

    @abstractmethod
    def _advance(
        self,
        session: Session,
        position: Position,
        epochs: int,
        meter: Meter,
        should_pause: Callable[[], bool],
    ) -> Epoch | None:
        """Train from `position` to the end of its epoch, and return that epoch's record.

        Ask `should_pause` at quiet points, after some work. If it says so, bring `position.step`
        and `position.sums` up to date, and return None. The record's seconds are filled in later.
        """

    @abstractmethod
    def _require_finite(self) -> None:
        """Raise an error if training has diverged, so that no such model is kept."""

    @abstractmethod
    def _fingerprint(self, data: Data) -> dict[str, Any]:
        """What must be the same for a run to resume, by the names that users know.

        Values are JSON scalars. Text under a name such as "the corpus" is a digest, never shown.
        """

    @abstractmethod
    def _to_stored(self) -> StoredModel:
        """The content of the model's file, including `_stored_history`."""

    @abstractmethod
    def _restore(self, stored: StoredModel) -> None:
        """Go back to the state in `stored`. Its arrays may be read-only maps, so copy them."""

    def _may_have_diverged(self, data: Data) -> bool:
        """False if `_advance` has checked all that it wrote."""
        return True

    def _units_done(self, data: Data, position: Position) -> int:
        """How many units of the epoch lie before `position`, for the progress meter."""
        return 0

    def _record(self, epoch: Epoch) -> None:
        self.history.append(epoch)

    def _stored_history(self) -> dict[str, Any]:
        history = [dataclasses.asdict(epoch) for epoch in self.history]
        return {"history": history, "train_count": self.train_count}

    def _restore_history(self, settings: dict[str, Any]) -> None:
        self.history = [Epoch(**epoch) for epoch in settings["history"]]
        self.train_count = settings.get("train_count", 0)

    def _fit(self, data: Data, units: int, options: RunOptions) -> list[Epoch]:
        """Train `self.epochs` epochs of `units` each, or resume doing so. Return their records."""
        with options.ranks.aborting():
            return _Run(self, data, options).run(units)


class _Run[Data, Session]:
    """One training call."""

    def __init__(self, model: IterativeTrainer[Data, Session], data: Data, options: RunOptions):
        self.model, self.data, self.options = model, data, options
        self.ranks, self.path = options.ranks, options.checkpoints.path
        self.epochs, self.position = model.epochs, Position()
        self.timer = checkpoints.Timer(options.checkpoints, self.ranks)
        (self.has_callbacks,) = self.ranks.any(bool(options.callbacks))
        self.fingerprint: dict[str, Any] = {}
        self.loan = ExitStack()
        self.session: Session | None = None

    def run(self, units: int) -> list[Epoch]:
        model = self.model
        model._stop_requested = False
        self.notify("on_train_begin")
        if self.path:
            self.open_checkpoint(self.path)
        if self.position.epoch < self.epochs:
            left = units * (self.epochs - self.position.epoch)
            left -= model._units_done(self.data, self.position) if units else 0
            meter = Meter("Training", left, self.options.progress, model._unit)
            try:
                with self.timer.deferring_signals(), meter, self.loan:
                    self.run_epochs(meter)
            except KeyboardInterrupt as interrupt:
                self.end_session()
                end_stranded_blocks(interrupt)
                raise
        model.train_count += 1
        records = model.history[len(model.history) - self.position.epoch :]
        self.notify("on_train_end")
        return records

    def run_epochs(self, meter: Meter) -> None:
        while self.begin_epoch():
            self.run_epoch(meter)
            self.notify("on_epoch_end")
            if self.is_over():
                break
            if self.timer.is_due(self.position.epoch):
                self.save()
        self.epochs = self.position.epoch
        self.save()

    def is_over(self) -> bool:
        return self.position.epoch == self.epochs or self.ranks.any(self.model._stop_requested)[0]

    def begin_epoch(self) -> bool:
        if self.is_over():
            return False
        self.notify("on_epoch_begin")
        if not self.position.step:
            seeds = np.random.SeedSequence(self.model.seed, spawn_key=(0, len(self.model.history)))
            self.position.seed = self.ranks.broadcast(int(seeds.generate_state(1, np.uint64)[0]))
        elif self.path and self.has_callbacks:
            self.resume(self.path)  # The checkpoint already holds what the callbacks did.
        return not self.is_over()

    def run_epoch(self, meter: Meter) -> None:
        model, position = self.model, self.position
        while True:
            if self.session is None:
                self.session = self.loan.enter_context(model._session(self.data))
            started = time.perf_counter()
            epoch = model._advance(self.session, position, self.epochs, meter, self.timer.is_due)
            position.seconds += time.perf_counter() - started
            if epoch:
                break
            self.save()
        model._record(dataclasses.replace(epoch, seconds=position.seconds))
        self.position = Position(position.epoch + 1)
        model._logger.info(
            "epoch %d of %d: %d %s in %.1f s, loss %.4f",
            *(position.epoch + 1, self.epochs, epoch.tokens, model._unit),
            *(position.seconds, epoch.loss),
        )

    def end_session(self) -> None:
        self.session = None
        self.loan.close()

    def notify(self, hook: str) -> None:
        if self.has_callbacks:  # They see ordinary arrays, and what they change takes effect.
            self.end_session()
        call_hook(self.options.callbacks, hook, self.model)

    def open_checkpoint(self, path: Path) -> None:
        self.fingerprint = self.model._fingerprint(self.data) | {
            "epochs": self.epochs,
            "the number of ranks": self.ranks.size,
            "the number of earlier training calls": self.model.train_count,
        }
        if self.ranks.on_first(path.exists):
            self.resume(path)
            self.model._logger.info("resuming from %s after %d epochs", path, self.position.epoch)
        if self.position.epoch < self.epochs:
            stored = self.model._to_stored()
            size = _BYTES_A_KEY * len(stored.keys) + sum(a.nbytes for a in stored.arrays.values())
            self.ranks.on_first(lambda: checkpoints.require_room(path, size))

    def resume(self, path: Path) -> None:
        kind = self.model._to_stored().kind
        stored, self.position, self.epochs = self.ranks.on_first(
            lambda: _read_checkpoint(path, kind, self.fingerprint)
        )
        self.model._restore(stored)

    def save(self) -> None:
        self.end_session()
        if self.path or self.model._may_have_diverged(self.data):
            self.model._require_finite()
        if not (path := self.path):
            return
        stored = self.model._to_stored()
        stored.settings["checkpoint"] = {
            "fingerprint": self.fingerprint,
            "position": dataclasses.asdict(self.position),
            "last_epoch": self.epochs,
        }

        def write(partial: Path) -> None:
            model_file.write_model(partial, stored)

        self.ranks.on_first(lambda: checkpoints.replace_durably(path, write))
        self.timer.is_due()  # A signal may have come meanwhile.
        self.timer.end_if_signalled()
        self.timer.restart()


def _read_checkpoint(
    path: Path, kind: str, fingerprint: dict[str, Any]
) -> tuple[StoredModel, Position, int]:
    advice = "to start afresh, remove it or name another checkpoint"
    try:
        stored = model_file.read_model(path, "r")
    except ValueError as error:
        raise ValueError(f"{error}; {advice}") from None
    if stored.kind != kind or "checkpoint" not in stored.settings:
        raise ValueError(f"{path} is not a checkpoint of {kind}; {advice}")
    with model_file.reporting_damage(path, advice=advice):
        state = stored.settings["checkpoint"]
        before = dict(state["fingerprint"])
        last_epoch = whole_number("last_epoch", state["last_epoch"], 0, before["epochs"])
        position = Position(**state["position"]).checked(last_epoch)
    changes = [
        f"{name} has changed" if name.startswith("the ") and isinstance(now, str)
        else f"{name} was {before.get(name)!r} and is now {now!r}"
        for name, now in fingerprint.items()
        if before.get(name) != now
    ]  # fmt: skip
    if changes:
        raise ValueError(f"{path} is from another run: {', '.join(changes)}; {advice}")
    stored.arrays = {name: np.asarray(array) for name, array in stored.arrays.items()}
    return stored, position, last_epoch
