"""Drawing users' words as plain text, in a font that has their letters."""

import logging
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from fastvec._files import StrPath
from fastvec.analysis._figures import Axes, require_matplotlib

logger = logging.getLogger(__name__)

_LONGEST_LABEL = 40
_UNDRAWABLE = ("Cc", "Cs", "Zl", "Zp")  # Controls, undecoded bytes and line breaks.


class Lettering:
    """Chooses a font for each label: `font` or matplotlib's default, or else any installed one.

    Letters that no font has are drawn as escapes such as \\u4e2d, never as empty boxes.
    """

    def __init__(self, font: StrPath | None = None) -> None:
        require_matplotlib()
        from matplotlib.font_manager import FontProperties, findfont

        self._escaped: list[str] = []
        self._preferred = [_face(findfont(FontProperties()))]
        if font is not None:
            self._preferred.insert(0, _chosen_face(font))

    @cached_property
    def _installed(self) -> list[Any]:
        """Plain faces first. matplotlib's own list lacks fonts installed since its first run."""
        from matplotlib.font_manager import findSystemFonts

        faces = filter(None, map(_face, sorted(findSystemFonts())))
        # A "last resort" font claims every letter, and draws a box for each.
        real = (face for face in faces if "lastresort" not in face.postscript_name.lower())
        return sorted(real, key=lambda face: face.style_name not in ("Regular", "Book"))

    def _faces(self) -> Iterator[Any]:
        yield from self._preferred
        yield from self._installed

    def style(self, label: object, longest: int = _LONGEST_LABEL) -> dict[str, Any]:
        """The properties of a matplotlib Text that shows `label` literally."""
        from matplotlib.font_manager import FontProperties

        text = "".join(
            _escape(letter) if unicodedata.category(letter) in _UNDRAWABLE else letter
            for letter in unicodedata.normalize("NFC", str(label))
        )
        if len(text) > longest:
            text = f"{text[: longest // 2 - 1]}...{text[2 - longest // 2 :]}"
        face = next((face for face in self._faces() if _has(face, text)), None)
        if face is None:
            self._escaped.append(text)
            face = self._preferred[0]
            text = "".join(letter if _has(face, letter) else _escape(letter) for letter in text)
        properties = FontProperties(fname=face.fname)
        return {"fontproperties": properties, "text": text, "parse_math": False, "usetex": False}

    def write(self, artist: Any, label: object, longest: int = _LONGEST_LABEL) -> None:
        """Make an existing Text show `label`, at the size that it has."""
        size = artist.get_fontsize()
        artist.update(self.style(label, longest))
        artist.set_fontsize(size)

    def title(self, ax: Axes, title: str | None) -> None:
        if title is not None:
            self.write(ax.set_title(""), title, longest=100)

    def legend(self, ax: Axes, handles: Sequence[Any], labels: Sequence[object]) -> None:
        # Labels come afterwards, since matplotlib drops those that start with an underscore.
        legend = ax.legend(handles, ["label"] * len(handles), frameon=False)
        for artist, label in zip(legend.get_texts(), labels, strict=True):
            self.write(artist, label)

    def warn_of_escapes(self) -> None:
        if self._escaped:
            logger.warning(
                "no installed font has the letters of %d of the labels, such as %r, so they are"
                " drawn as \\u escapes; install a font for that script, such as Noto Sans, or give"
                " its file (-font; in Python, font=)",
                len(self._escaped),
                self._escaped[0],
            )


def _escape(letter: str) -> str:
    if 0xDC80 <= ord(letter) <= 0xDCFF:  # How Python keeps a byte that is not UTF-8.
        return f"\\x{ord(letter) - 0xDC00:02x}"
    return letter.encode("unicode_escape").decode()


def _has(face: Any, text: str) -> bool:
    return all(face.get_char_index(ord(letter)) for letter in text)


def _face(path: StrPath) -> Any:
    """The font in a file, or None if matplotlib cannot draw with it."""
    from matplotlib.ft2font import FT2Font

    try:
        face = FT2Font(str(path))
    except OSError, RuntimeError:
        return None
    return face if face.scalable else None


def _chosen_face(font: StrPath) -> Any:
    from matplotlib.font_manager import FontProperties, findfont

    path: StrPath = Path(font).expanduser()
    if not Path(path).is_file():
        try:
            path = findfont(FontProperties(family=[str(font)]), fallback_to_default=False)
        except ValueError:
            raise ValueError(f"the font {str(font)!r} is neither a file nor installed") from None
    if (face := _face(path)) is None:
        raise ValueError(f"{font}: this is not a TrueType or OpenType font with outlines")
    return face
