"""gensim's corpus classes. Trainers read their files natively, without iterating them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fastvec._checks import switch, whole_number
from fastvec._files import StrPath
from fastvec.corpus.text_files import File, TextFiles, find_files

MAX_WORDS_IN_BATCH = 10000


class LineSentence:
    """The token lists of a file with one sentence a line, split at whitespace.

    Lines of more than `max_sentence_length` tokens are cut. `limit` reads only that many lines.
    `normalize` lower-cases raw prose and splits it into words.
    """

    _keeps_line_ends = True
    # For subclasses whose constructors do not call this one.
    encoding: str | None = None
    unicode_errors = "strict"
    normalize = False

    def __init__(
        self,
        source: File,
        max_sentence_length: int | None = MAX_WORDS_IN_BATCH,
        limit: int | None = None,
        *,
        encoding: str | None = None,
        unicode_errors: str = "strict",
        normalize: bool = False,
    ) -> None:
        self.source = source
        self.max_sentence_length = max_sentence_length
        self.limit = limit
        self.encoding = encoding
        self.unicode_errors = unicode_errors
        self.normalize = normalize

    def _files(self) -> tuple[File, ...]:
        return find_files(self.source)

    def text_files(self) -> TextFiles:
        longest, limit = self.max_sentence_length, self.limit
        return TextFiles(
            self._files(),
            self.encoding,
            self.unicode_errors,
            None if longest is None else whole_number("max_sentence_length", longest, 1),
            self._keeps_line_ends,
            None if limit is None else whole_number("limit", limit, 0),
            switch("normalize", self.normalize),
        )

    def __iter__(self) -> Iterator[list[str]]:
        files = self.text_files()
        longest = files.longest_sentence
        sentence: list[str] = []
        for block in files.blocks():
            text = files.decode(block)
            lines = text.replace("\r", "\n").split("\n") if files.keep_line_ends else [text]
            for number, line in enumerate(lines):
                if number and sentence:
                    yield sentence
                    sentence = []
                sentence += line.split()
                if longest and len(sentence) >= longest:
                    whole = len(sentence) // longest * longest
                    yield from (sentence[at : at + longest] for at in range(0, whole, longest))
                    sentence = sentence[whole:]
        if sentence:
            yield sentence


class PathLineSentences(LineSentence):
    """LineSentence over one file or a folder's files, by name. `limit` applies to each file."""

    def __init__(
        self,
        source: StrPath,
        max_sentence_length: int | None = MAX_WORDS_IN_BATCH,
        limit: int | None = None,
        **reading: Any,
    ) -> None:
        if not Path(source).exists():
            raise ValueError(f"{source} is neither a file nor a folder")
        super().__init__(source, max_sentence_length, limit, **reading)
        self.input_files = [str(file) for file in find_files(source)]

    def _files(self) -> tuple[File, ...]:
        return find_files(self.input_files)


class Text8Corpus(LineSentence):
    """A file's tokens in lists of `max_sentence_length`, whatever its lines."""

    _keeps_line_ends = False

    def __init__(
        self, fname: File, max_sentence_length: int | None = MAX_WORDS_IN_BATCH, **reading: Any
    ) -> None:
        super().__init__(fname, max_sentence_length, None, **reading)
        self.fname = fname
