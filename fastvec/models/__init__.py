"""The public classes. Each is imported on first use, so a program loads only its own."""

from typing import TYPE_CHECKING

from fastvec._lazy import lazy_members

__all__ = [
    "Cooccurrence", "CountEmbedding", "FrozenPhrases", "GloVe", "KeyedVectors", "Phrases",
    "RandWalk", "Word2Vec",
]  # fmt: skip

if TYPE_CHECKING:
    from fastvec.models.cooccurrence import Cooccurrence
    from fastvec.models.count_embedding import CountEmbedding
    from fastvec.models.glove import GloVe
    from fastvec.models.keyedvectors import KeyedVectors
    from fastvec.models.phrases import FrozenPhrases, Phrases
    from fastvec.models.randwalk import RandWalk
    from fastvec.models.word2vec import Word2Vec
else:
    __getattr__, __dir__ = lazy_members(
        __name__,
        {
            "cooccurrence": ["Cooccurrence"],
            "count_embedding": ["CountEmbedding"],
            "glove": ["GloVe"],
            "keyedvectors": ["KeyedVectors"],
            "phrases": ["FrozenPhrases", "Phrases"],
            "randwalk": ["RandWalk"],
            "word2vec": ["Word2Vec"],
        },
    )
