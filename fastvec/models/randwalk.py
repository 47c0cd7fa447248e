"""RAND-WALK (Arora, Li, Liang, Ma and Risteski, 2016)."""

from collections.abc import Iterable
from itertools import pairwise, takewhile
from typing import Any, ClassVar

from fastvec._checks import one_of
from fastvec._files import StrPath
from fastvec.corpus.sources import CorpusFile, Sentences
from fastvec.counts.triangle import DEFAULT_MEMORY
from fastvec.models._count_model import SHARED_SETTINGS, Checks
from fastvec.models._count_trainer import CountTrainer
from fastvec.models.cooccurrence import Cooccurrence

_MOST_HALVINGS = 6


class RandWalk(CountTrainer):
    """Fits one vector a word to the nonzero counts X. Given data, it trains at once.

    objective: "sn" fits log X = |v + u|^2 + C, and "pmi" fits PMI = v . u.
    learning_rate: by default 0.01 for "sn", and 0.04 for "pmi", whose gradient is smaller.
    x_max, exponent: a count has the weight min(1, (X / x_max) ** exponent). With x_max=100, an
        exponent of 1 is the paper's weight, and 0.75 is that of the authors' code.
    grad_clip: the authors have none, but then one large early error can grow without bound.

    The other arguments are those of GloVe; docs/counts.md explains them all.
    """

    objective: str

    _KIND = "RandWalk"
    _SETTINGS: ClassVar[Checks] = {
        **SHARED_SETTINGS,
        "objective": lambda name, value: one_of(name, value, ("sn", "pmi")),
    }
    _FIXED_SETTINGS = ("vector_size", "objective")
    _IS_TIED = True

    def __init__(
        self,
        counts: Cooccurrence | None = None,
        corpus_file: CorpusFile | None = None,
        sentences: Sentences | None = None,
        *,
        objective: str = "sn",
        vector_size: int = 100,
        epochs: int = 15,
        learning_rate: float | None = None,
        x_max: float = 10,
        exponent: float = 0.75,
        grad_clip: float | None = 2,
        seed: int | None = 1,
        workers: int | None = None,
        memory: float = DEFAULT_MEMORY,
        scratch_dir: StrPath | None = None,
        callbacks: Iterable[Any] = (),
        progress: bool = False,
        checkpoint: StrPath | None = None,
        checkpoint_minutes: float | None = None,
        checkpoint_epochs: int | None = None,
        deterministic: bool = True,
        comm: Any = None,
        **counting: Any,
    ) -> None:
        if learning_rate is None:
            learning_rate = 0.04 if objective == "pmi" else 0.01
        self._construct(locals())

    @property
    def _fixes_biases(self) -> bool:
        return self.objective == "pmi"

    def _epoch_rate(self) -> float:
        """At a steady rate, SN's noise swells the norms and the constant falls to match, which
        adds to the noise. The cost then rises without end, unless the rate gives way."""
        if self.objective != "sn":
            return self.learning_rate
        cells = self.counts and self.counts.nnz  # Other counts start again at the full rate.
        latest_first = takewhile(lambda epoch: epoch.tokens == cells, reversed(self.history))
        setbacks = sum(later.loss > earlier.loss for later, earlier in pairwise(latest_first))
        return self.learning_rate * 0.5 ** min(setbacks, _MOST_HALVINGS)

    def _check_counts(self, counts: Cooccurrence) -> None:
        counts.require_one_vocabulary("RandWalk")

    def _output_sides(self) -> tuple[int, ...]:
        return (0,)

    @property
    def constant(self) -> float:
        """The learnt C of the squared-norm objective; 0 for PMI."""
        return float(self._trained.constant[0]) if self.objective == "sn" else 0.0
