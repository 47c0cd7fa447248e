"""The word2vec planner and kernel again, slowly, in float64."""

from collections import Counter

import numpy as np

MASK = 2**64 - 1
LINE_END = -1
GOLDEN = 0x9E3779B97F4A7C15
TILE_INPUTS, TILE_OUTPUTS, REUSES, REUSE_GAP, MOST_POOLED = 12, 6, 5, 64, 50


def draw(seed, n):
    x = (seed + n * GOLDEN) & MASK
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & MASK
    x = (x ^ x >> 27) * 0x94D049BB133111EB & MASK
    return x ^ x >> 31


def negative(job, position, slot):
    turn = slot % REUSES if job.reuse_negatives and slot < MOST_POOLED else 0
    bits = draw(draw(job.seed ^ MASK, slot - turn), position + turn * REUSE_GAP)
    column = (bits >> 32) * len(job.noise) >> 32
    keep_below, alias = job.noise[column, :2].tolist()
    first_word, words = job.noise[column if bits % 2**32 < keep_below else alias, 2:].tolist()
    return first_word + (((bits * GOLDEN & MASK) >> 32) * words >> 32)


def windows(job):
    """Each centre's place in `ids`, with its contexts."""
    lines = [[]]
    for at, word in enumerate(job.ids.tolist()):
        if word == LINE_END:
            lines.append([])
        elif word >= 0 and draw(job.seed, job.position + at) % 2**32 <= job.keep_up_to[word]:
            lines[-1].append(at)
    for line in lines:
        for place, at in enumerate(line):
            behind = ahead = job.window
            if job.shrink_windows:
                behind = 1 + ((draw(job.seed, job.position + at) >> 32) * job.window >> 32)
                ahead = job.window + 1 - behind if job.skip_gram else behind
            around = line[max(place - behind, 0) : place] + line[place + 1 : place + 1 + ahead]
            if job.begin <= at < job.end:
                yield at, job.ids[around].tolist()


def tiles(job, tables, at, part, seen):
    """The rows that some contexts are scored against, and their labels, six at a time."""
    target, outputs = job.ids[at], []
    if job.nodes is not None:
        path = job.path_steps[job.path_starts[target] : job.path_starts[target + 1]].tolist()
        outputs += [(tables["nodes"][step // 2], step % 2) for step in path]
    if job.negatives:
        slots = range(part * job.negatives, (part + 1) * job.negatives)
        drawn = [negative(job, job.position + at, slot) for slot in slots]
        seen["negative is the target"] += target in drawn
        seen["negative drawn twice"] += len(set(drawn)) < len(drawn)
        outputs += [(tables["outputs"][target], 1)]
        outputs += [(tables["outputs"][word], 0) for word in drawn if word != target]
    for first in range(0, len(outputs), TILE_OUTPUTS):
        rows, labels = zip(*outputs[first : first + TILE_OUTPUTS], strict=True)
        yield rows, np.array(labels)


def logistic(scores, labels, rate, seen):
    seen["loss"] += np.logaddexp(0, np.where(labels, -scores, scores)).sum()
    seen["predictions"] += scores.size
    return rate * (labels - (1 + np.tanh(scores / 2)) / 2)


def skip_gram(job, tables, at, contexts, rate, scales, seen):
    inputs = tables["inputs"]
    seen["examples"] += len(contexts)
    for part, first in enumerate(range(0, len(contexts), TILE_INPUTS)):
        words = contexts[first : first + TILE_INPUTS]
        for rows, labels in tiles(job, tables, at, part, seen):
            outputs = np.array(rows)
            steps = logistic(inputs[words] @ outputs.T, labels, rate, seen)
            changes = np.zeros_like(outputs)
            for word, step in zip(words, steps, strict=True):
                changes += np.outer(step, inputs[word])
                inputs[word] += scales[word] * step @ outputs
            for row, change in zip(rows, changes, strict=True):
                row += change


def cbow(job, tables, at, contexts, rate, scales, seen):
    inputs, count = tables["inputs"], len(contexts)
    seen["examples"] += 1
    hidden = inputs[contexts].sum(axis=0) / (count if job.average_contexts else 1)
    change = np.zeros_like(hidden)
    for rows, labels in tiles(job, tables, at, 0, seen):
        for row, step in zip(
            rows, logistic(np.array(rows) @ hidden, labels, rate, seen), strict=True
        ):
            change += step * row
            row += step * hidden
    for word in contexts:
        inputs[word] += scales[word] * change / (1 if job.average_contexts else count)


def train(job):
    """The tables after the job, and counts of what happened."""
    given = {name: getattr(job, name) for name in ("inputs", "outputs", "nodes")}
    tables = {name: table.astype(float) for name, table in given.items() if table is not None}
    if job.outputs is job.inputs:
        tables["outputs"] = tables["inputs"]
    scales = np.ones(len(job.inputs)) if job.input_scales is None else job.input_scales
    seen = Counter(tokens=np.count_nonzero(job.ids[job.begin : job.end] != LINE_END))
    for at, contexts in windows(job):
        seen["trained"] += 1
        seen["word twice in a window"] += len(set(contexts)) < len(contexts)
        rate = np.interp(at, (job.begin, job.end), (job.begin_rate, job.end_rate)) * job.learn
        if contexts:
            (skip_gram if job.skip_gram else cbow)(job, tables, at, contexts, rate, scales, seen)
    return tables, seen


def loads(job):
    """For each table, the rates of each row's updates, weighted and added up."""
    names = ["inputs", "outputs"] + ["nodes"] * (job.nodes is not None)
    tables = {name: np.zeros((len(job.inputs), 1)) for name in names}
    for at, contexts in windows(job):
        rate = np.interp(at, (job.begin, job.end), (job.begin_rate, job.end_rate))
        word, most = job.ids[at], TILE_INPUTS if job.skip_gram else len(job.ids)
        steps = 0 if job.nodes is None else job.path_starts[word + 1] - job.path_starts[word]
        tables["inputs"][word] += rate * len(contexts) * (2 * steps + 2 + job.negatives)
        for part, first in enumerate(range(0, len(contexts), most)):
            load = rate * (len(contexts[first : first + most]) if job.skip_gram else 1)
            outputs = [each for tile in tiles(job, tables, at, part, Counter()) for each in tile[0]]
            for place, row in enumerate(outputs):
                row += load * (2 if place <= steps else 1)
    return {name: table[:, 0] for name, table in tables.items()}
