"""Explaining vectors: model checks, the generative model, word senses and plots."""

from typing import TYPE_CHECKING

from fastvec._lazy import lazy_members

__all__ = [
    "AtomFilters", "Atoms", "CannotCheckError", "Diagnosis", "Isotropy", "LineFit", "Lineup",
    "LineupScore", "PartitionFunction", "Pseudoword", "PseudowordExperiment", "SampledCorpus",
    "Sense", "ShiftedPmiFit", "SparseCoding", "Topic", "diagnose", "isotropy", "ksvd",
    "norm_against_frequency", "partition_function", "planted_vectors", "plot_diagnostics",
    "plot_loss", "plot_relation", "plot_words", "pmi_fit", "police_lineup", "pseudoword_experiment",
    "read_lineup", "sample_corpus", "shifted_pmi_fit", "sparse_codes",
]  # fmt: skip

if TYPE_CHECKING:
    from fastvec.analysis.atom_filters import AtomFilters
    from fastvec.analysis.atoms import Atoms, Sense, Topic
    from fastvec.analysis.diagnosis import Diagnosis, diagnose
    from fastvec.analysis.generative import SampledCorpus, planted_vectors, sample_corpus
    from fastvec.analysis.line_fit import CannotCheckError, LineFit
    from fastvec.analysis.lineup import Lineup, LineupScore, police_lineup
    from fastvec.analysis.lineup_file import read_lineup
    from fastvec.analysis.model_checks import (
        Isotropy,
        PartitionFunction,
        isotropy,
        norm_against_frequency,
        partition_function,
    )
    from fastvec.analysis.pmi_checks import ShiftedPmiFit, pmi_fit, shifted_pmi_fit
    from fastvec.analysis.pseudowords import Pseudoword, PseudowordExperiment, pseudoword_experiment
    from fastvec.analysis.result_plots import plot_diagnostics, plot_loss
    from fastvec.analysis.sparse_coding import SparseCoding, ksvd, sparse_codes
    from fastvec.analysis.word_plots import plot_relation, plot_words
else:
    __getattr__, __dir__ = lazy_members(
        __name__,
        {
            "atom_filters": ["AtomFilters"],
            "atoms": ["Atoms", "Sense", "Topic"],
            "diagnosis": ["Diagnosis", "diagnose"],
            "generative": ["SampledCorpus", "planted_vectors", "sample_corpus"],
            "line_fit": ["CannotCheckError", "LineFit"],
            "lineup": ["Lineup", "LineupScore", "police_lineup"],
            "lineup_file": ["read_lineup"],
            "model_checks": [
                "Isotropy",
                "PartitionFunction",
                "isotropy",
                "norm_against_frequency",
                "partition_function",
            ],
            "pmi_checks": ["ShiftedPmiFit", "pmi_fit", "shifted_pmi_fit"],
            "pseudowords": ["Pseudoword", "PseudowordExperiment", "pseudoword_experiment"],
            "result_plots": ["plot_diagnostics", "plot_loss"],
            "sparse_coding": ["SparseCoding", "ksvd", "sparse_codes"],
            "word_plots": ["plot_relation", "plot_words"],
        },
    )
