"""Making and saving matplotlib figures with no pyplot, and so no display or global state."""

from pathlib import PurePath
from typing import Any

from fastvec._files import StrPath, atomic_output, check_writable

type Figure = Any
type Axes = Any

# Okabe and Ito's colours, which most colour-blind readers can tell apart, less the pale yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#777777"
FORMATS = ("png", "svg", "pdf", "jpg", "jpeg", "webp", "eps")
_DOTS_PER_INCH = 130


def require_matplotlib() -> None:
    try:
        import matplotlib.figure  # noqa: F401
    except ImportError as error:
        raise ImportError(
            f"plots need matplotlib: pip install 'fastvec[plot]' ({error})", name="matplotlib"
        ) from error


def check_figure_path(path: StrPath) -> str:
    """The image format that `path` names. Raises whatever would stop a figure being saved there."""
    require_matplotlib()
    image_format = PurePath(path).suffix.lower().removeprefix(".")
    if image_format not in FORMATS:
        raise ValueError(f"{path}: a figure's name must end in .{', .'.join(FORMATS)}")
    check_writable(path)
    return image_format


def new_figure(width: float, height: float) -> Figure:
    require_matplotlib()
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure((width, height), _DOTS_PER_INCH, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def axes_or_new(ax: Axes | None, width: float, height: float) -> Axes:
    return new_figure(width, height).add_subplot() if ax is None else ax


def finished(figure: Figure, path: StrPath | None) -> Figure:
    """The whole figure, of which `figure` may be a part, saved to `path` if there is one."""
    figure = figure.canvas.figure
    if path is not None:
        image_format = check_figure_path(path)
        with atomic_output(path) as file:
            figure.savefig(file, format=image_format, dpi="figure")
    return figure
