"""Every model check that a set of vectors allows, in one result."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

from fastvec.analysis import model_checks, pmi_checks
from fastvec.analysis._inputs import Vectors, finite_table, keyed_vectors, nonzero_rows
from fastvec.analysis.line_fit import CannotCheckError, LineFit
from fastvec.models.cooccurrence import Cooccurrence


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """A check that could not be made is None, and `skipped` gives the reason under its name."""

    words: int
    dimensions: int
    zero_vectors: int
    partition_function: model_checks.PartitionFunction
    isotropy: model_checks.Isotropy
    norms: LineFit | None
    pmi: LineFit | None
    shifted_pmi: pmi_checks.ShiftedPmiFit | None
    skipped: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        """The figures without the arrays behind them, ready for JSON."""
        return _figures(self)


def _figures(result: Any) -> dict[str, Any]:
    values = {field.name: getattr(result, field.name) for field in fields(result) if field.repr}
    return {name: _figures(part) if is_dataclass(part) else part for name, part in values.items()}


def diagnose(
    vectors: Vectors,
    counts: Cooccurrence | None = None,
    *,
    word_counts: Mapping[Any, float] | None = None,
    directions: int = 1000,
    min_pair_count: float = pmi_checks.MIN_PAIR_COUNT,
    pairs: int = pmi_checks.PAIRS,
    seed: int | None = 1,
    restrict_vocab: int | None = None,
) -> Diagnosis:
    """Check a KeyedVectors or a trained model against RAND-WALK's assumptions and predictions.

    The fit to PMI needs `counts`, and that to PMI - log k also a whole skip-gram model.
    Frequencies come from `word_counts`, or else from the vectors, or else from `counts`.
    """
    table, squares = finite_table(vectors, restrict_vocab)
    words = len(nonzero_rows(squares))
    skipped: dict[str, str] = {}

    def attempt[Result](
        name: str, check: Callable[..., Result], given: Any, **more: Any
    ) -> Result | None:
        try:
            return check(vectors, given, restrict_vocab=restrict_vocab, **more)
        except CannotCheckError as error:
            skipped[name] = str(error)
            return None

    pmi = shifted = None
    if counts is None:
        skipped["pmi"] = (
            "there are no co-occurrence counts; give the text (-train) or its counts"
            " (-input-file; in Python, counts=)"
        )
    else:
        pmi_checks.check_counts(counts)
        has_own = word_counts is not None or "count" in keyed_vectors(vectors).expandos
        if not has_own and counts.word_counts is not None:
            word_counts = dict(zip(counts.index_to_key, counts.word_counts, strict=True))
        sampling = {"min_pair_count": min_pair_count, "pairs": pairs, "seed": seed}
        pmi = attempt("pmi", pmi_checks.pmi_fit, counts, **sampling)
        if pmi_checks.is_negative_sampling_skip_gram(vectors):
            shifted = attempt("shifted_pmi", pmi_checks.shifted_pmi_fit, counts, **sampling)
    return Diagnosis(
        words=words,
        dimensions=table.shape[1],
        zero_vectors=len(table) - words,
        partition_function=model_checks.partition_function(
            vectors, directions=directions, seed=seed, restrict_vocab=restrict_vocab
        ),
        isotropy=model_checks.isotropy(vectors, restrict_vocab=restrict_vocab),
        norms=attempt("norms", model_checks.norm_against_frequency, word_counts),
        pmi=pmi,
        shifted_pmi=shifted,
        skipped=skipped,
    )
