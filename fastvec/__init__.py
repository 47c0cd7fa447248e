"""Fast, trustworthy word vectors."""

from typing import TYPE_CHECKING

from fastvec._lazy import lazy_members

__version__ = "0.3.0"
__all__ = [
    "Cooccurrence", "CountEmbedding", "FrozenPhrases", "GloVe", "KeyedVectors", "Phrases",
    "RandWalk", "Word2Vec", "encode_corpus", "models",
]  # fmt: skip

if TYPE_CHECKING:
    from fastvec import models
    from fastvec.corpus.saving import encode_corpus
    from fastvec.models import (
        Cooccurrence,
        CountEmbedding,
        FrozenPhrases,
        GloVe,
        KeyedVectors,
        Phrases,
        RandWalk,
        Word2Vec,
    )
else:
    __getattr__, __dir__ = lazy_members(
        __name__,
        {
            "corpus.saving": ["encode_corpus"],
            "models": [
                "Cooccurrence",
                "CountEmbedding",
                "FrozenPhrases",
                "GloVe",
                "KeyedVectors",
                "Phrases",
                "RandWalk",
                "Word2Vec",
            ],
        },
    )
