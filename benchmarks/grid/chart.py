"""Speed beside quality in the headline jobs, in mid tones that suit light and dark pages."""

from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MultipleLocator, NullLocator

from benchmarks.grid.report import mean_scores, seconds
from benchmarks.grid.results import JobRuns

MODELS = {
    "headline/skip-gram": ("skip-gram", "#2f81d9"),
    "headline/cbow": ("CBOW", "#cc6414"),
    "headline/glove": ("GloVe", "#1f9160"),
}
_GREY = "#767d86"
_STYLE = {
    "font.size": 11,
    "svg.hashsalt": "fastvec",  # The same results give the same file.
    **dict.fromkeys(("axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), _GREY),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right"), False),
}


def _points(job: JobRuns) -> dict[str, tuple[float, float]]:
    return {
        trainer: (seconds(runs), scores["Analogy"])
        for (trainer, interface), runs in job.items()
        if interface == "file" and "Analogy" in (scores := mean_scores(runs))
    }


def _draw_model(axes: Axes, model: str, colour: str, points: dict) -> None:
    def label(text: str, point: tuple[float, float], offset: tuple[int, int], **style) -> None:
        axes.annotate(text, point, offset, textcoords="offset points", color=colour, **style)

    ours = points.pop("fastvec")
    axes.plot(*ours, "o", color=colour, markersize=11)
    text = f"fastvec {model}\n{ours[0]:.3g} s"
    label(text, ours, (-11, 0), ha="right", va="center", weight="bold")
    for peer, point in points.items():
        axes.plot(*zip(ours, point, strict=True), color=colour, alpha=0.35, linewidth=1.2)
        axes.plot(*point, "D", color=colour, markersize=6)
        text = f"{peer}\n{point[0]:.0f} s, {point[0] / ours[0]:.1f}× as long"
        label(text, point, (9, 0), va="center")


def draw(jobs: dict[str, JobRuns], picture: Path) -> None:
    models = {name: each for name in MODELS if "fastvec" in (each := _points(jobs.get(name, {})))}
    if not models:
        raise SystemExit(f"no run of fastvec in {', '.join(MODELS)} was scored with --analogies")
    times, scores = zip(*(xy for each in models.values() for xy in each.values()), strict=True)
    with mpl.rc_context(_STYLE):
        figure = Figure((8.4, 3.7), layout="constrained")
        axes = figure.add_subplot(xscale="log")
        for name, points in models.items():
            _draw_model(axes, *MODELS[name], points)
        room = (max(times) / min(times)) ** 0.4  # For the labels.
        axes.set_xlim(min(times) / room, max(times) * room)
        axes.set_ylim(min(scores) - 1.5, max(scores) + 1.5)
        axes.set_xlabel("Seconds from text to saved vectors (log scale)")
        axes.set_ylabel("Google analogies right")
        axes.xaxis.set(major_locator=LogLocator(subs=(1, 3)), minor_locator=NullLocator())
        axes.xaxis.set_major_formatter("{x:,g}")
        axes.yaxis.set(major_locator=MultipleLocator(2), major_formatter="{x:g}%")
        figure.savefig(picture, transparent=True, dpi=200, metadata={"Date": None})
