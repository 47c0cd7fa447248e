"""KeyedVectors: vectors by key, with gensim's interface."""

import logging
from typing import TYPE_CHECKING, Any, NoReturn

from fastvec._checks import one_of
from fastvec._files import StrPath
from fastvec.evaluation.space import Space, space_of
from fastvec.models._vector_files import VectorFiles
from fastvec.models._vector_queries import VectorQueries

if TYPE_CHECKING:
    from fastvec.evaluation.analogies import SectionScore

logger = logging.getLogger(__name__)

# Members of older gensim releases, and what to write in their place.
_RETIRED = {
    "vocab": "key_to_index, index_to_key or get_vecattr(key, 'count')",
    "index2word": "index_to_key",
    "index2entity": "index_to_key",
    "syn0": "vectors",
    "syn0norm": "get_normed_vectors()",
    "vectors_norm": "get_normed_vectors()",
    "word_vec": "get_vector",
    "words_closer_than": "closer_than",
    "init_sims": "unit_normalize_all() for replace=True, and nothing otherwise",
    "accuracy": "evaluate_word_analogies",
    "add": "add_vectors",
    "resize_vectors": "add_vectors",
    "wv": "this object itself, which holds the vectors",
}


class KeyedVectors(VectorQueries, VectorFiles):
    """A table of vectors with string or integer keys.

    `vectors` has a row for each key in `index_to_key`; `key_to_index` is the way back, and
    `expandos` holds other values by row, such as "count". `vectors` may be edited in place or
    replaced at any time.
    """

    def evaluate_word_analogies(
        self,
        analogies: StrPath,
        restrict_vocab: int | None = 300000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
        *,
        encoding: str = "utf8",
    ) -> tuple[float, list[dict[str, Any]]]:
        """Score a file of analogy questions, using only the first `restrict_vocab` keys.

        Returns the share answered rightly, and for each section, then for "Total accuracy", a
        dict of "section", "correct" and "incorrect". A question with an unknown word is left
        out, or is wrong if `dummy4unknown` is set.
        """
        from fastvec.evaluation import analogies as scoring
        from fastvec.evaluation import set_files, solvers

        by_function = {
            "most_similar": solvers.CosAdd(),
            "most_similar_cosmul": solvers.CosMul(self._cosmul_epsilon),
        }
        solver = by_function[one_of("similarity_function", similarity_function, by_function)]
        sections = set_files.read_analogies(analogies, encoding)
        space = space_of(self, restrict_vocab, case_insensitive)
        scores = scoring.score_analogies(space, sections, solver)
        reports = [_report(score, space, dummy4unknown) for score in scores]
        total: dict[str, Any] = {"section": "Total accuracy"}
        for outcome in ("correct", "incorrect"):
            total[outcome] = [question for report in reports for question in report[outcome]]
        for score in [*scores, overall := scoring.combined(scores)]:
            logger.info("%s: %d right of %d answered", score.name, score.correct, score.used)
        if not overall.used:
            logger.warning("%s: no question has all four words in the vectors", analogies)
        counted = overall.correct + len(total["incorrect"])
        return overall.correct / max(counted, 1), [*reports, total]

    def evaluate_word_pairs(
        self,
        pairs: StrPath,
        delimiter: str | None = None,
        encoding: str = "utf8",
        restrict_vocab: int | None = 300000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """Correlate cosines with a file of rated word pairs.

        Returns (Pearson, p), (Spearman, p) and the percentage of pairs with an unknown word.
        Those pairs are left out, or have cosine 0 if `dummy4unknown` is set.
        """
        from scipy import stats

        from fastvec.evaluation import set_files, word_pairs

        rated = set_files.read_pairs(pairs, delimiter, encoding)
        space = space_of(self, restrict_vocab, case_insensitive)
        *columns, known = word_pairs.rated_cosines(space, rated, unknown_as_zero=dummy4unknown)
        spearman, total = stats.spearmanr(*columns), len(rated.pairs)
        logger.info("%s: Spearman %.4f on %d known pairs", pairs, spearman[0], known)
        return stats.pearsonr(*columns), spearman, (total - known) / total * 100


class _Retired:
    """Names a member's successor. A `__getattr__` would slow the reading of every attribute."""

    def __init__(self, name: str, successor: str) -> None:
        self._message = f"'KeyedVectors' object has no attribute {name!r}; use {successor}"

    def __get__(self, instance: object, owner: type | None = None) -> NoReturn:
        raise AttributeError(self._message)


for _name, _successor in _RETIRED.items():
    setattr(KeyedVectors, _name, _Retired(_name, _successor))


def _report(score: SectionScore, space: Space, unknown_is_wrong: bool) -> dict[str, Any]:
    """A section's result in gensim's form."""
    report: dict[str, Any] = {"section": score.name, "correct": [], "incorrect": []}
    for question, outcome in zip(score.questions, score.outcomes, strict=True):
        if outcome is not None or unknown_is_wrong:
            words = tuple(map(space.lexicon.fold, question))
            report["correct" if outcome else "incorrect"].append(words)
    return report
