import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastvec.models import phrases as ours

theirs = pytest.importorskip("gensim.models.phrases")


def dice(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return 2 * bigram_count / (worda_count + wordb_count)


SETTINGS = [
    {},
    {"min_count": 1, "threshold": 0.5},
    {"min_count": 2.5, "threshold": 1, "delimiter": " "},
    {"threshold": 1, "connector_words": ours.ENGLISH_CONNECTOR_WORDS},
    {"scoring": "npmi", "threshold": 0.1, "min_count": 2, "connector_words": {"of"}},
    {"scoring": dice, "threshold": 0.05},
]


def analyses(model, sentences):
    return [list(model.analyze_sentence(sentence)) for sentence in sentences]


def test_connector_words():
    assert ours.ENGLISH_CONNECTOR_WORDS == theirs.ENGLISH_CONNECTOR_WORDS


@pytest.mark.parametrize("options", SETTINGS)
def test_same_counts_phrases_and_scores(sentences, options):
    mine, peer = (module.Phrases(sentences[:400], **options) for module in (ours, theirs))
    assert dict(mine.vocab) == peer.vocab
    assert str(mine) == str(peer)
    assert mine.find_phrases(sentences) == peer.find_phrases(sentences) != {}
    assert list(mine[sentences]) == list(peer[sentences])
    assert analyses(mine, sentences) == analyses(peer, sentences)
    assert analyses(mine.freeze(), sentences) == analyses(peer, sentences)
    for model in (mine, peer):
        model.add_vocab(sentences[400:])
    assert analyses(mine, sentences) == analyses(peer, sentences)
    for model in (mine, peer):
        model.threshold /= 3
    assert analyses(mine, sentences) == analyses(peer, sentences)


@pytest.mark.parametrize("options", SETTINGS)
def test_same_export(sentences, options):
    plain = [[word for word in sentence if "_" not in word] for sentence in sentences]
    mine, peer = (module.Phrases(plain, **options) for module in (ours, theirs))
    assert mine.export_phrases() == peer.export_phrases()
    assert mine.freeze().phrasegrams == peer.freeze().phrasegrams


def test_phrases_of_phrases_survive_freezing(sentences):
    def second_level(module):
        first = module.Phrases(sentences, threshold=1)
        return module.Phrases(first[sentences], threshold=1), first[sentences]

    (mine, joined), (peer, _) = second_level(ours), second_level(theirs)
    found = peer.find_phrases(joined)
    assert "new_york_times" in found
    assert found.keys() <= mine.export_phrases().keys()
    assert analyses(mine.freeze(), joined) == analyses(peer, joined)


@settings(max_examples=40)
@given(
    st.lists(
        st.lists(st.sampled_from(["a", "b", "ab", "a_b", "b_", "_", "of", "of_a"])), max_size=8
    ),
    st.sampled_from(["_", "__", ""]),
    st.sampled_from([set(), {"of"}, {"of", "of_a", "_"}]),
)
def test_tokens_that_hold_the_delimiter(sentences, delimiter, connectors):
    options = {"delimiter": delimiter, "connector_words": connectors, "scoring": dice}
    mine, peer = (module.Phrases(sentences, threshold=0.3, **options) for module in (ours, theirs))
    assert analyses(mine, sentences) == analyses(peer, sentences)


@pytest.mark.parametrize("options", SETTINGS[3:])
def test_conversions(sentences, options):
    mine, peer = (module.Phrases(sentences, **options) for module in (ours, theirs))
    expected = analyses(peer, sentences)
    assert analyses(mine.to_gensim(), sentences) == expected
    assert analyses(ours.Phrases.from_gensim(peer), sentences) == expected
    frozen = peer.freeze()
    converted = ours.FrozenPhrases.from_gensim(frozen)
    assert analyses(converted, sentences) == analyses(frozen, sentences)
    assert analyses(converted.to_gensim(), sentences) == analyses(frozen, sentences)


@pytest.mark.parametrize(
    "options",
    [
        {"min_count": 0},
        {"threshold": 0},
        {"scoring": "npmi"},
        {"scoring": "pmi"},
        {"scoring": lambda worda_count: 1},
    ],
)
@pytest.mark.parametrize("module", [ours, theirs])
def test_same_refusals(module, options):
    with pytest.raises(ValueError):
        module.Phrases(**options)
