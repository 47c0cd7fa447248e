"""The error for a key that a table lacks."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

_LONGEST_WORD = 64
_KEYS_FOR_ALPHABET = 300


class UnknownKeyError(KeyError):
    """A KeyError whose text suggests near spellings. They are sought only if it is shown."""

    def __init__(self, key: object, key_to_index: Mapping[Any, int]) -> None:
        super().__init__(f"Key '{key}' not present")
        self._key = key
        self._key_to_index = key_to_index

    def __str__(self) -> str:
        near = ", ".join(map(repr, near_spellings(self._key, self._key_to_index)))
        return f"{self.args[0]}; did you mean {near}?" if near else str(self.args[0])

    def __reduce__(self) -> tuple[type[KeyError], tuple[str]]:
        # Leave the vocabulary behind when the error crosses to another process.
        return KeyError, (str(self),)


def near_spellings(key: object, key_to_index: Mapping[Any, int]) -> list[object]:
    """Up to three keys: other forms of `key` first, then slips of one letter, in row order.

    Trying each candidate in the dictionary takes the same time for any size of vocabulary.
    """
    word = str(key)
    if len(word) > _LONGEST_WORD:
        return []
    forms: list[object] = [word, word.lower(), word.title(), word.upper(), "_".join(word.split())]
    if word.isdecimal():
        forms.append(int(word))
    alphabet = set(word).union(*map(str, islice(key_to_index, _KEYS_FOR_ALPHABET)))
    slips = set(_one_edit_away(word.lower(), alphabet)) | set(_one_edit_away(word, alphabet))
    forms += sorted(filter(key_to_index.__contains__, slips), key=key_to_index.__getitem__)
    return [form for form in dict.fromkeys(forms) if form in key_to_index][:3]


def _one_edit_away(word: str, alphabet: set[str]) -> Iterator[str]:
    for cut in range(len(word) + 1):
        head, tail = word[:cut], word[cut:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in alphabet:
            yield head + letter + tail
            yield head + letter + tail[1:]
