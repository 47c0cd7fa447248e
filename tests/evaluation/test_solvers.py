"""Analogy solvers and relations as lines, against float64 twins and planted directions."""

import numpy as np
import pytest

from fastvec import KeyedVectors
from fastvec.evaluation import (
    RD,
    SOLVERS,
    CosMul,
    KnownPairs,
    RDnn,
    Section,
    evaluate_analogies,
    evaluate_relations,
    fit_relation,
    solve_analogy,
)


def unit(values):
    values = np.asarray(values, np.float64)
    return values / np.linalg.norm(values, axis=-1, keepdims=True).clip(min=1e-12)


def twin_step(offsets, scale):
    direction = np.linalg.svd(offsets)[2][0]
    direction *= np.sign(direction @ offsets.sum(axis=0))
    return scale * np.linalg.norm(offsets, axis=1).mean() * direction


def twin_scores(name, wv, question, pairs):
    units, (a, b, c) = unit(wv.vectors), unit(wv[question[:3]])
    if name == "3CosAdd":
        return units @ (b - a + c)
    if name == "3CosMul":
        with_a, with_b, with_c = (1 + np.array([a, b, c]) @ units.T) / 2
        return with_b * with_c / (with_a + 0.001)
    if name == "PairDirection":
        return unit(units - c) @ unit(b - a)
    if name == "RD-nn":
        starts, ends = (units[np.argsort(-units @ word)[:20]] for word in (a, b))
        offsets = (ends - starts[:, np.newaxis]).reshape(400, -1)
        return units @ (c + twin_step(offsets[np.argsort(-unit(offsets) @ (b - a))[:9]], 0.6))
    if name == "known-pairs":
        pairs = [pair for pair in pairs if pair != question[2:]][:5]
    return units @ (c + twin_step(np.array([np.diff(unit(wv[p]), axis=0)[0] for p in pairs]), 0.7))


@pytest.mark.parametrize("solver", [*list(SOLVERS.values())[:3], RDnn(9, 20), RD(2), KnownPairs(5)])
def test_answers_and_margins_follow_the_formula(planted, solver):
    wv, sections, _ = planted
    score = evaluate_analogies(wv, sections, solver)
    assert score.sees_test_set == (solver.name in ("RD", "known-pairs"))
    for section in score.sections:
        pairs = list(dict.fromkeys(question[:2] for question in section.questions))
        for place in range(0, section.total, 11):
            question = section.questions[place]
            scores = twin_scores(solver.name, wv, question, pairs)
            scores[[wv.get_index(word) for word in question[:3]]] = -np.inf
            second, best = np.argsort(scores)[-2:]
            assert section.answers[place] == wv.index_to_key[best]
            assert section.outcomes[place] == (section.answers[place] == question[3])
            assert section.margins[place] == pytest.approx(scores[best] - scores[second], abs=1e-4)
        if not solver.sees_test_set:
            found = solve_analogy(wv, *question[:3], solver, topn=1)
            assert found == [(wv.index_to_key[best], pytest.approx(scores[best], abs=1e-4))]


def test_a_fitted_direction_beats_one_noisy_offset(planted):
    wv, sections, _ = planted
    plain, *fitted = (
        evaluate_analogies(wv, sections, s) for s in ("3cosadd", RD(2), "known_pairs")
    )
    assert plain.accuracy < min(score.accuracy for score in fitted)


@pytest.mark.parametrize("solver", SOLVERS)
def test_degenerate_vectors_give_finite_scores(solver, caplog):
    table = np.array([[1, 0], [1, 0], [0, 0], [-1, 0], [0, 1], [2, 0]])
    questions = [tuple(words) for words in ("abde", "cabd", "dabe", "aaae", "ceab", "abcz")]
    sections = [Section("none"), Section("odd", questions)]
    score = evaluate_analogies(KeyedVectors.from_arrays("abcdef", table), sections, solver)
    assert (score.used, score.total, score.sections[0].accuracy) == (5, 6, None)
    assert np.isfinite(score.sections[1].margins[:5]).all()
    assert caplog.messages == ["zero vectors, which have cosine 0 with everything: 'c'"]


@pytest.mark.parametrize("solver", SOLVERS)
def test_one_possible_answer_has_no_margin(solver):
    score = evaluate_analogies(KeyedVectors.from_arrays("abcd", np.eye(4)), [[*"abcd"]], solver)
    assert (score.accuracy, score.margin) == (1, None)


def test_the_margin_passes_over_the_answers_other_spellings():
    table = np.vstack([np.eye(4)[:3], [[0, 0, 1, 0], [0, 0, 1, 0.1], [0, 0, 0, 1]]])
    wv = KeyedVectors.from_arrays("abcdDe", table)
    assert evaluate_analogies(wv, [tuple("abcd")]).margin == pytest.approx(1)
    assert evaluate_analogies(wv, [tuple("abcd")], case_insensitive=False).margin < 0.01


@pytest.mark.parametrize("size", [6, 40])
def test_a_relation_is_the_top_singular_vector(planted, size):
    wv = KeyedVectors.from_arrays(planted[0].index_to_key, planted[0].vectors[:, :size])
    pairs = [(f"a{n}", f"a{n}'") for n in range(16)]
    relation = fit_relation(wv, pairs)
    offsets = np.array([np.diff(unit(wv[pair]), axis=0)[0] for pair in pairs])
    np.testing.assert_allclose(
        relation.length * relation.direction, twin_step(offsets, 1), atol=1e-5
    )
    means = abs((unit(offsets) @ np.linalg.svd(offsets)[2][:2].T).mean(axis=0))
    assert [relation.cosine, relation.second_cosine] == pytest.approx(means, abs=1e-4)
    others = unit([twin_step(np.delete(offsets, n, 0), 1) for n in range(16)])
    assert relation.held_out_cosine == pytest.approx((others * unit(offsets)).sum() / 16, abs=1e-4)


def test_a_relation_applies_to_new_words_both_ways(planted, caplog):
    wv, _, lines = planted
    relation = fit_relation(wv, [*((f"a{n}", f"a{n}'") for n in range(12)), ("a0", "unheard")])
    assert (relation.used, relation.total) == (12, 13)
    assert "no vectors for 'unheard'" in caplog.text
    assert relation.direction @ lines[0] > 0.9
    for n in range(12, 16):
        assert relation.apply(wv, f"a{n}")[0][0] == f"a{n}'"
        assert relation.apply(wv, f"a{n}'", scale=-0.7)[0][0] == f"a{n}"


def test_only_the_held_out_cosine_is_zero_for_chance_pairs(planted):
    chance = fit_relation(planted[0], [(f"other{n}", f"other{n + 50}") for n in range(4)])
    assert chance.cosine > 0.2 > abs(chance.held_out_cosine)
    single = fit_relation(planted[0], [("a0", "a1")])
    assert (single.cosine, single.second_cosine) == (pytest.approx(1), 0)
    assert single.held_out_cosine is None


def test_relations_that_share_a_section_are_told_apart(planted):
    wv, sections, _ = planted
    mixed = [Section("all", sections[0].questions + sections[1].questions)]
    apart, together = (evaluate_relations(wv, questions) for questions in (sections, mixed))
    assert [relation.name for relation in apart.relations] == ["a", "b"]
    assert [relation.name for relation in together.relations] == ["all a0:a0'", "all b0:b0'"]
    assert together.cosine == apart.cosine > 0.6 > 0.1 > apart.second_cosine
    assert len({evaluate_analogies(wv, s, "known-pairs").margin for s in (sections, mixed)}) == 1


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (ValueError, "none of 1 questions", lambda wv: evaluate_analogies(wv, [[*"wxyz"]], "RD")),
        (ValueError, "none of 0 questions", lambda wv: evaluate_analogies(wv, [])),
        (ValueError, "four words", lambda wv: evaluate_analogies(wv, ["a0", "a1", "a2", "a3"])),
        (ValueError, "restrict_vocab", lambda wv: evaluate_analogies(wv, [], restrict_vocab=-1)),
        (TypeError, "expected KeyedVectors", lambda wv: evaluate_analogies(wv.vectors, [])),
        (ValueError, "none of 1 relations", lambda wv: evaluate_relations(wv, [[*"wxyz"]])),
        (KeyError, "did you mean", lambda wv: solve_analogy(wv, "a0", "a1", "A2")),
        (ValueError, "'b0' has a zero vector", lambda wv: solve_analogy(wv, "a0", "a1", "b0")),
        (ValueError, "whole test set", lambda wv: solve_analogy(wv, "a0", "a1", "a2", "RD")),
        (ValueError, "'b0' has a zero vector", lambda wv: fit_relation(wv, [("b0", "b1")])),
        (ValueError, "no vectors for 'x'", lambda wv: fit_relation(wv, [("x", "b1")])),
        (ValueError, "vectors differ", lambda wv: fit_relation(wv, [("b1", "b1")])),
        (ValueError, "two words", lambda wv: fit_relation(wv, ("a0", "a1"))),
        (ValueError, "epsilon", lambda _: CosMul(0)),
        (ValueError, "scale", lambda _: RD(scale=np.nan)),
        (ValueError, "neighbours", lambda _: RDnn(neighbours=10**6)),
    ],
)
def test_faults_are_named(planted, error, message, call):
    planted[0]["b0"] = np.zeros(40)
    with pytest.raises(error, match=message):
        call(planted[0])
