"""The jobs' inputs, which are cut from the user's corpora or made from a seed."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks.grid.one_run import Lines, write_lines

SMALL_TOKENS = 60_000
COMMUNITY_NODES = 100  # Node n is in community n // COMMUNITY_NODES.
_HELD_OUT_EVERY = 10
_WALK_STEPS, _WALKS_A_NODE, _EDGES_A_NODE, _SHARE_OF_EDGES_INSIDE = 40, 5, 8, 0.4

Sentences = Iterable[list[str]]


def held_out_beside(text: Path) -> Path:
    return text.with_suffix(".held-out")


def first_tokens(sentences: Sentences, tokens: int) -> Iterator[list[str]]:
    for sentence in sentences:
        yield sentence[:tokens]
        if (tokens := tokens - len(sentence)) <= 0:
            return


def _holding_out(sentences: Sentences, tokens: int, held_out: Path) -> Sentences:
    kept, held = [], []
    for number, sentence in enumerate(first_tokens(sentences, 2 * tokens), 1):
        (kept if number % _HELD_OUT_EVERY else held).append(sentence)
    write_lines(held, held_out)
    return first_tokens(kept, tokens)


def _short_lines(sentences: Sentences) -> Sentences:
    return zip(*[chain.from_iterable(sentences)] * 5, strict=False)


def with_vocabulary(sentences: Sentences, words: int) -> Sentences:
    """Turn random tokens into words of their own, until there are `words` in all."""
    sentences = list(sentences)
    tokens = list(chain.from_iterable(sentences))
    last_places = {word: place for place, word in enumerate(tokens)}
    spare = np.delete(np.arange(len(tokens)), list(last_places.values()))
    for place in np.random.default_rng(0).permutation(spare)[: max(0, words - len(last_places))]:
        tokens[place] += f"_{place}"
    ends = np.cumsum([len(sentence) for sentence in sentences]).tolist()
    return (tokens[end - len(old) : end] for old, end in zip(sentences, ends, strict=True))


def walks(tokens: int) -> Sentences:
    """Uniform random walks on an undirected graph with planted communities."""
    random = np.random.default_rng(0)
    nodes = COMMUNITY_NODES * max(2, tokens // (_WALK_STEPS * _WALKS_A_NODE * COMMUNITY_NODES))
    starts = np.arange(nodes).repeat(_EDGES_A_NODE)
    anywhere = random.integers(nodes, size=len(starts))
    inside = starts - starts % COMMUNITY_NODES + anywhere % COMMUNITY_NODES
    ends = np.where(random.random(len(starts)) < _SHARE_OF_EDGES_INSIDE, inside, anywhere)
    starts, ends = np.r_[starts, ends], np.r_[ends, starts]
    neighbours, degrees = ends[starts.argsort(kind="stable")], np.bincount(starts)
    first_edges = degrees.cumsum() - degrees
    steps = [random.permutation(nodes * _WALKS_A_NODE) % nodes]
    while len(steps) < _WALK_STEPS:
        steps.append(neighbours[first_edges[steps[-1]] + random.integers(degrees[steps[-1]])])
    return (map(str, walk) for walk in np.transpose(steps).tolist())


def make(name: str, corpus: Path, tokens: int, text: Path) -> None:
    """Write the input `name` to `text`. Those that no test set fits also hold out some lines."""
    if name == "whole":
        text.symlink_to(corpus.resolve())
        return
    lines, held_out = Lines(corpus), held_out_beside(text)
    makers = {
        "small": lambda: _holding_out(lines, SMALL_TOKENS, held_out),
        "portuguese": lambda: _holding_out(lines, tokens, held_out),
        "slice": lambda: first_tokens(lines, tokens),
        "short-lines": lambda: _short_lines(first_tokens(lines, tokens)),
        "1m-words": lambda: with_vocabulary(first_tokens(lines, tokens), min(10**6, tokens // 4)),
        "walks": lambda: walks(tokens),
    }
    write_lines(makers[name](), text)
