"""Scores on test sets, analogy solvers, and relations as lines."""

from typing import TYPE_CHECKING

from fastvec._lazy import lazy_members

__all__ = [
    "RD", "SOLVERS", "AnalogyScore", "Categories", "CategoryScore", "Choices", "CosAdd", "CosMul",
    "KnownPairs", "PairDirection", "RDnn", "RatedPairs", "Relation", "RelationScores", "Section",
    "SectionScore", "SimilarityScore", "SynonymScore", "evaluate_analogies", "evaluate_categories",
    "evaluate_relations", "evaluate_similarity", "evaluate_synonyms", "fit_relation", "read_set",
    "shared_vocabulary", "solve_analogy",
]  # fmt: skip

if TYPE_CHECKING:
    from fastvec.evaluation.analogies import (
        AnalogyScore,
        SectionScore,
        evaluate_analogies,
        solve_analogy,
    )
    from fastvec.evaluation.categories import CategoryScore, evaluate_categories
    from fastvec.evaluation.relations import (
        Relation,
        RelationScores,
        evaluate_relations,
        fit_relation,
    )
    from fastvec.evaluation.set_files import read_set
    from fastvec.evaluation.sets import Categories, Choices, RatedPairs, Section
    from fastvec.evaluation.solvers import (
        RD,
        SOLVERS,
        CosAdd,
        CosMul,
        KnownPairs,
        PairDirection,
        RDnn,
    )
    from fastvec.evaluation.space import shared_vocabulary
    from fastvec.evaluation.synonyms import SynonymScore, evaluate_synonyms
    from fastvec.evaluation.word_pairs import SimilarityScore, evaluate_similarity
else:
    __getattr__, __dir__ = lazy_members(
        __name__,
        {
            "analogies": ["AnalogyScore", "SectionScore", "evaluate_analogies", "solve_analogy"],
            "categories": ["CategoryScore", "evaluate_categories"],
            "relations": ["Relation", "RelationScores", "evaluate_relations", "fit_relation"],
            "set_files": ["read_set"],
            "sets": ["Categories", "Choices", "RatedPairs", "Section"],
            "solvers": ["RD", "SOLVERS", "CosAdd", "CosMul", "KnownPairs", "PairDirection", "RDnn"],
            "space": ["shared_vocabulary"],
            "synonyms": ["SynonymScore", "evaluate_synonyms"],
            "word_pairs": ["SimilarityScore", "evaluate_similarity"],
        },
    )
