"""Files that earlier versions wrote open whole. Each learnt `bank of é` three times, and `x`."""

from pathlib import Path

import pytest

from fastvec.models.phrases import FrozenPhrases, Phrases

FILES = Path(__file__).parent / "files"
SCORES = {"bank_of_é": pytest.approx((3 - 1) * 4 / (3 * 3))}


def test_version_1_phrases():
    model = Phrases.load(FILES / "phrases-1.model")
    assert dict(model.vocab) == {"bank": 3, "é": 3, "bank_of_é": 3, "x": 1}
    assert (model.min_count, model.threshold, model.corpus_word_count) == (1, 0.5, 10)
    assert (model.delimiter, model.connector_words) == ("_", {"of"})
    assert model.export_phrases() == SCORES


def test_version_1_frozen_phrases():
    model = FrozenPhrases.load(FILES / "frozen-1.model")
    assert dict(model.phrasegrams) == SCORES
    assert model[["x", "bank", "of", "é"]] == ["x", "bank_of_é"]
