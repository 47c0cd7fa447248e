"""Figures of results: loss curves and the model checks."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fastvec._files import StrPath
from fastvec.analysis._figures import (
    COLOURS,
    GREY,
    Axes,
    Figure,
    axes_or_new,
    finished,
    new_figure,
)
from fastvec.analysis._lettering import Lettering
from fastvec.analysis.diagnosis import Diagnosis
from fastvec.analysis.line_fit import LineFit
from fastvec.analysis.model_checks import Isotropy, PartitionFunction
from fastvec.evaluation.cosines import Array

_DASHES = ("-", "--", ":", "-.")
_MOST_MARKED_EPOCHS = 40
# For each line fit in a Diagnosis: its title, and the names of x and y.
_LINE_FITS = {
    "norms": ("Length and frequency", "log count", "squared length"),
    "pmi": ("PMI", "inner product", "PMI"),
    "shifted_pmi": ("PMI − log k", "input · output", "PMI − log k"),
}


def losses_of(run: Any) -> Array:
    """The loss of each epoch, from a model, its `history`, or a list of numbers."""
    records = getattr(run, "history", run)
    try:
        if isinstance(records, str | bytes):
            raise TypeError
        losses = np.array([float(getattr(record, "loss", record)) for record in records])
    except TypeError, ValueError:
        raise TypeError(
            f"a loss curve needs a trained model, its history or a list of numbers, not {run!r:.60}"
        ) from None
    if not len(losses):
        raise ValueError("there is no loss to draw, since no epoch has been trained")
    if not np.isfinite(losses).all():
        raise ValueError(f"the loss of epoch {np.isfinite(losses).argmin() + 1} is not finite")
    return losses


def plot_loss(
    runs: Any,
    path: StrPath | None = None,
    *,
    title: str | None = None,
    font: StrPath | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw loss by epoch, and save to `path`.

    `runs` is a trained model, its `history`, a list of numbers, or a dict of such by name.
    """
    lettering = Lettering(font)
    from matplotlib.ticker import MaxNLocator

    named = runs if isinstance(runs, Mapping) else {"": runs}
    if not named:
        raise ValueError("there are no runs to draw")
    curves = [losses_of(run) for run in named.values()]
    ax = axes_or_new(ax, 6.4, 4.0)
    lines = []
    for place, losses in enumerate(curves):
        dash, colour = divmod(place, len(COLOURS))
        lines += ax.plot(
            np.arange(1, len(losses) + 1),
            losses,
            color=COLOURS[colour],
            linestyle=_DASHES[dash % len(_DASHES)],
            marker="o" if len(losses) <= _MOST_MARKED_EPOCHS else None,
            markersize=4,
        )
    every = np.concatenate(curves)
    if 0 < 20 * every.min() < every.max():  # Or the first epoch would flatten the rest.
        ax.set_yscale("log")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _dress(ax, "", "epoch", "loss")
    if isinstance(runs, Mapping):
        lettering.legend(ax, lines, list(runs))
    lettering.title(ax, title)
    lettering.warn_of_escapes()
    return finished(ax.figure, path)


def plot_diagnostics(
    diagnoses: Diagnosis | Mapping[Any, Diagnosis],
    path: StrPath | None = None,
    *,
    title: str | None = None,
    font: StrPath | None = None,
) -> Figure:
    """Draw a panel for each check that `diagnose` made, and save to `path`.

    A dict of results by name gives a row for each.
    """
    lettering = Lettering(font)
    named = diagnoses if isinstance(diagnoses, Mapping) else {None: diagnoses}
    if not named or not all(isinstance(found, Diagnosis) for found in named.values()):
        raise TypeError(f"expected diagnose's result, or a dict of them, not {diagnoses!r:.60}")
    fits = [fit for fit in _LINE_FITS if any(getattr(found, fit) for found in named.values())]
    columns = 2 + len(fits)
    figure = new_figure(2.9 * columns, 2.8 * len(named) + 0.3 * (title is not None))
    rows = figure.subfigures(len(named), squeeze=False)[:, 0]
    for row, (name, found) in zip(rows, named.items(), strict=True):
        if name is not None:
            lettering.write(row.suptitle("", x=0.005, ha="left"), name, longest=60)
        panels = row.subplots(1, columns)
        _draw_partition_function(panels[0], found.partition_function)
        _draw_isotropy(panels[1], found.isotropy)
        for ax, fit in zip(panels[2:], fits, strict=True):
            if getattr(found, fit) is None:
                ax.set_axis_off()
            else:
                _draw_line_fit(ax, getattr(found, fit), *_LINE_FITS[fit])
    if title is not None:
        lettering.write(figure.suptitle(""), title, longest=100)
    lettering.warn_of_escapes()
    return finished(figure, path)


def _dress(ax: Axes, title: str, across: str, up: str) -> None:
    if title:
        ax.set_title(title, fontsize=9.5, usetex=False)
    ax.set_xlabel(across, fontsize=9, usetex=False)
    ax.set_ylabel(up, fontsize=9, usetex=False)
    ax.tick_params(labelsize=8)
    ax.spines[["top", "right"]].set_visible(False)


def _draw_partition_function(ax: Axes, found: PartitionFunction) -> None:
    limits = min(0.5, found.ratios.min()), max(1.5, found.ratios.max())
    ax.axvspan(0.9, 1.1, color="#e4e4e4", linewidth=0)
    ax.hist(found.ratios, bins=50, range=limits, color=COLOURS[0])
    _dress(ax, f"Z: {found.within_10_percent:.0%} within 10%", "Z over its mean", "directions")


def _draw_isotropy(ax: Axes, found: Isotropy) -> None:
    values = found.singular_values / found.singular_values[-1]
    ax.plot(np.arange(1, found.rank + 1), values, ".", color=COLOURS[0], markersize=4)
    ax.axhline(found.ratio, color=COLOURS[1], linewidth=1)
    ax.set_ylim(0, 1.05 * values[0])
    title = f"Isotropy: RMS {found.ratio:.1f} × the least"
    _dress(ax, title, "rank", "singular value over the least")


def _draw_line_fit(ax: Axes, fit: LineFit, title: str, across: str, up: str) -> None:
    """Shade by the weight of the points, on a log scale, so that millions make a small file."""
    density, x_edges, y_edges = np.histogram2d(fit.x, fit.y, 60, weights=fit.weights)
    shades = np.ma.log(density.T)
    # Starting below the least keeps lone points visible.
    limits = {"vmin": shades.min() - 0.25 * np.ma.ptp(shades) - 1, "vmax": shades.max()}
    ax.pcolormesh(x_edges, y_edges, shades, cmap="Blues", rasterized=True, **limits)
    ax.set(xlim=(ends := x_edges[[0, -1]]), ylim=y_edges[[0, -1]])
    ax.plot(ends, fit.slope * ends + fit.intercept, color=COLOURS[1], linewidth=1.2)
    if hasattr(fit, "rms_error"):
        ax.plot(ends, ends, "--", color=GREY, linewidth=1)
    _dress(ax, f"{title}: r = {fit.correlation:.2f}", across, up)
