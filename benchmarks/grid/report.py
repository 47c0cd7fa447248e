"""Markdown tables of the results."""

from collections import defaultdict
from statistics import fmean, median
from typing import NamedTuple

from benchmarks.grid.jobs import GENSIM_DEFAULTS, INTERFACES
from benchmarks.grid.results import JobRuns, Run
from benchmarks.grid.trainers import WRITING
from benchmarks.processes import FAR_NANOSECONDS, far_share
from benchmarks.quality import print_row

GOAL = 3
_WORST_NAMED = 5
_MOSTLY = 0.75  # Of a run's samples, for it to count as on near cores or on far ones.
_DIGITS = {"Analogy": 1, "3CosMul": 1, "Cost": 5, "Words": 0, "Cells": 0, "Joins": 0}


class Cell(NamedTuple):
    ratio: float
    peer: str
    peer_runs: list[Run]


def seconds(runs: list[Run]) -> float:
    return median(run.seconds for run in runs)


def mean_scores(runs: list[Run]) -> dict[str, float]:
    values = defaultdict(list)
    for run in runs:
        for name, value in run.scores.items():
            values[name].append(value)
    return {name: fmean(each) for name, each in values.items()}


def cells(runs: JobRuns) -> dict[str, Cell]:
    """For each of fastvec's interfaces, its ratio to the quickest way of using a peer."""
    found = {}
    for interface in (each for each in INTERFACES if ("fastvec", each) in runs):
        writing = seconds(runs[WRITING, interface]) if (WRITING, interface) in runs else 0
        ways = [
            (seconds(theirs) + (writing if used == "file" else 0), peer, theirs)
            for (peer, used), theirs in runs.items()
            if peer not in ("fastvec", WRITING) and used in ("file", interface)
        ]
        if ways:
            best, peer, theirs = min(ways, key=lambda way: way[0])
            found[interface] = Cell(best / seconds(runs["fastvec", interface]), peer, theirs)
    return found


def _time(runs: list[Run]) -> str:
    return f"{(value := seconds(runs)):.{2 if value < 10 else 1}f}"


def _far(runs: list[Run]) -> str:
    return far_share([latency for run in runs for latency in run.latencies])


def _peak(runs: list[Run]) -> str:
    return f"{max(run.peak_megabytes for run in runs):.0f}"


def _scores(runs: list[Run]) -> dict[str, str]:
    return {name: f"{x:,.{_DIGITS.get(name, 3)}f}" for name, x in mean_scores(runs).items()}


def _print_table(rows: list[dict[str, object]]) -> None:
    if columns := list(dict.fromkeys(name for row in rows for name in row)):
        print_row(*columns, header=True)
        for row in rows:
            print_row(*(row.get(name, "") for name in columns))
        print()


def _grid_row(name: str, runs: JobRuns, found: dict[str, Cell]) -> dict[str, object]:
    shown = next(iter(found))
    # Phrases has gensim's score and the command has word2phrase's, so only likes can be compared.
    if found[shown].peer == "word2phrase" and "command" in found:
        shown = "command"
    _, peer, theirs = found[shown]
    row: dict[str, object] = {"Job": name, "Best peer": peer}
    for interface in INTERFACES:
        cell = found.get(interface)
        text = f"{cell.ratio:.1f}x" + f" ({cell.peer})" * (cell.peer != peer) if cell else ""
        row[interface.title()] = f"**{text}**" if cell and cell.ratio < GOAL else text
    ours = runs["fastvec", shown]
    for column, describe in {"Seconds": _time, "Peak MB": _peak, "Far": _far}.items():
        row[column] = f"{describe(ours)} / {describe(theirs)}"
    our_scores, their_scores = _scores(ours), _scores(theirs)
    names = [each for each in our_scores if each in their_scores and each != "Cost"]
    row["Quality"] = ", ".join(
        f"{each} {our_scores[each]} / {their_scores[each]}"
        for each in dict.fromkeys(names[:1] + names[-1:])
    )
    return row


def print_grid(jobs: dict[str, JobRuns], worst_first: bool = False) -> None:
    """A row for each job. Of each pair of figures, the first is fastvec's."""
    found = {name: row for name, runs in jobs.items() if (row := cells(runs))}
    ranked = sorted(
        (cell.ratio, name, interface, cell.peer)
        for name, row in found.items()
        for interface, cell in row.items()
    )
    names = dict.fromkeys(name for _, name, _, _ in ranked) if worst_first else found
    _print_table([_grid_row(name, jobs[name], found[name]) for name in names])
    if ranked:
        misses = sum(ratio < GOAL for ratio, *_ in ranked)
        print(f"Cells under {GOAL}x: {misses} of {len(ranked)}. The worst:\n")
        for ratio, name, interface, peer in ranked[:_WORST_NAMED]:
            print(f"- {name}, {interface}: {ratio:.2f}x {peer}")
        print()


def _on_cores(runs: list[Run], far: bool) -> list[Run]:
    return [
        run
        for run in runs
        if run.latencies
        and fmean((each > FAR_NANOSECONDS) == far for each in run.latencies) >= _MOSTLY
    ]


def _ratio(theirs: list[Run], ours: list[Run]) -> str:
    return f"{seconds(theirs) / seconds(ours):.1f}x" if theirs and ours else ""


def print_trainers(jobs: dict[str, JobRuns], by_cores: bool = False) -> None:
    """A row for each trainer and interface. A ratio is to fastvec through the same interface."""
    rows = []
    for name, job in jobs.items():
        for (trainer, interface), runs in job.items():
            is_peer = trainer not in ("fastvec", WRITING)
            ours = job.get(("fastvec", interface), []) if is_peer else []
            row = {"Job": name, "Trainer": trainer + f", {interface}" * (interface != "file")}
            row |= {"Runs": len(runs), "Seconds": _time(runs), "Ratio": _ratio(runs, ours)}
            for cores, far in (("Near", False), ("Far", True)) if by_cores else ():
                some = _on_cores(runs, far)
                row[f"{cores}, s (runs)"] = f"{_time(some)} ({len(some)})" if some else ""
                row[f"{cores} ratio"] = _ratio(some, _on_cores(ours, far))
            rows.append(row | {"Far": _far(runs), "Peak MB": _peak(runs)} | _scores(runs))
    _print_table(rows)


def print_recipes(recipes: dict[str, JobRuns], jobs: dict[str, JobRuns]) -> None:
    """Recipes beside gensim's defaults. Their settings differ, so times are shares, not ratios."""
    ours = {name: runs for name, job in recipes.items() if (runs := job.get(("fastvec", "file")))}
    inputs = {(runs[0].task["corpus"], runs[0].task["workers"]) for runs in ours.values()}
    defaults = {
        f"gensim's default {model}": runs
        for model, name in GENSIM_DEFAULTS.items()
        if (runs := jobs.get(name, {}).get(("gensim", "file")))
        and inputs == {(runs[0].task["corpus"], runs[0].task["workers"])}
    }
    rows = []
    for name, runs in (defaults | ours).items():
        row = {"Recipe": name.removeprefix("recipe/"), "Runs": len(runs), "Seconds": _time(runs)}
        for label, theirs in defaults.items():
            row[f"Of {label}"] = f"{seconds(runs) / seconds(theirs):.0%}"
        rows.append(row | {"Far": _far(runs), "Peak MB": _peak(runs)} | _scores(runs))
    _print_table(rows)
