"""GloVe (Pennington, Socher and Manning, 2014)."""

from collections.abc import Iterable
from typing import Any, ClassVar

from fastvec._checks import one_of
from fastvec._files import StrPath
from fastvec.corpus.sources import CorpusFile, Sentences
from fastvec.counts.triangle import DEFAULT_MEMORY
from fastvec.models._count_model import SHARED_SETTINGS, Checks
from fastvec.models._count_trainer import CountTrainer
from fastvec.models.cooccurrence import Cooccurrence
from fastvec.models.keyedvectors import KeyedVectors
from fastvec.training.tables import Table


class GloVe(CountTrainer):
    """Fits log X = w . c + b_w + b_c over the nonzero counts X. Given data, it trains at once.

    The data is `counts`, or text as `corpus_file` or `sentences`; arguments of
    `Cooccurrence.from_corpus`, such as `window`, may then be added. The vectors are in `wv`, and
    each epoch's cost in `history`. The defaults are Stanford's; docs/counts.md explains them all.

    x_max, exponent: a count has the weight min(1, (X / x_max) ** exponent).
    biases: "learned", or "fixed" at the logarithms of the row and column sums.
    output: what `wv` holds: "w", or "w+c", which is the default if the contexts are the words.
    """

    biases: str
    output: str | None

    _KIND = "GloVe"
    _SETTINGS: ClassVar[Checks] = {
        **SHARED_SETTINGS,
        "biases": lambda name, value: one_of(name, value, ("learned", "fixed")),
        "output": lambda name, value: None if value is None else one_of(name, value, ("w", "w+c")),
    }
    _FIXED_SETTINGS = ("vector_size", "biases")
    _IS_TIED = False

    def __init__(
        self,
        counts: Cooccurrence | None = None,
        corpus_file: CorpusFile | None = None,
        sentences: Sentences | None = None,
        *,
        vector_size: int = 50,
        epochs: int = 25,
        learning_rate: float = 0.05,
        x_max: float = 100,
        exponent: float = 0.75,
        grad_clip: float | None = 100,
        biases: str = "learned",
        output: str | None = None,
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
        self._construct(locals())

    @property
    def _fixes_biases(self) -> bool:
        return self.biases == "fixed"

    def _check_counts(self, counts: Cooccurrence) -> None:
        if self.output == "w+c":
            counts.require_one_vocabulary('output="w+c"')

    def _output_sides(self) -> tuple[int, ...]:
        return (0,) if self.output == "w" or self._context_keys else (0, 1)

    @property
    def word_vectors(self) -> KeyedVectors:
        """A copy of w, by key."""
        return self._keyed(0)

    @property
    def context_vectors(self) -> KeyedVectors:
        """A copy of c, by key."""
        return self._keyed(1)

    @property
    def word_biases(self) -> Table:
        """A copy, in the words' order."""
        return self._trained.biases_of(0)

    @property
    def context_biases(self) -> Table:
        """A copy, in the contexts' order."""
        return self._trained.biases_of(1)
