"""The public classes."""

from fastvec.models.keyedvectors import KeyedVectors
from fastvec.models.word2vec import Word2Vec

__all__ = ["KeyedVectors", "Word2Vec"]
