"""The public classes."""

from fastvec.models.keyedvectors import KeyedVectors
from fastvec.models.phrases import FrozenPhrases, Phrases
from fastvec.models.word2vec import Word2Vec

__all__ = ["FrozenPhrases", "KeyedVectors", "Phrases", "Word2Vec"]
