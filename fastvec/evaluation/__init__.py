"""Analogy and word-similarity scores."""
