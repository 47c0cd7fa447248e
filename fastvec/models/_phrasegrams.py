"""The phrases of a frozen model, which users may edit."""

from collections.abc import Callable
from typing import Any

from fastvec.corpus.pair_scores import Scores


def by_spelling(scores: Scores, delimiter: str) -> dict[str, float]:
    """Each phrase with the best score of its readings, best first."""
    phrases: dict[str, float] = {}
    for reading in sorted(scores, key=scores.__getitem__, reverse=True):
        phrases.setdefault(delimiter.join(reading), scores[reading])
    return phrases


def _edit(method: Callable[..., Any]) -> Any:
    def counted(self: Phrasegrams, *arguments: Any, **keywords: Any) -> Any:
        self.edits += 1
        return method(self, *arguments, **keywords)

    return counted


class Phrasegrams(dict[str, float]):
    """A dict that counts its edits, so that its model knows when to look at it again."""

    edits = 0

    __setitem__ = _edit(dict.__setitem__)
    __delitem__ = _edit(dict.__delitem__)
    __ior__ = _edit(dict.__ior__)
    clear = _edit(dict.clear)
    pop = _edit(dict.pop)
    popitem = _edit(dict.popitem)
    setdefault = _edit(dict.setdefault)
    update = _edit(dict.update)
