"""Reading analogy and word-pair test sets, as published and as spreadsheets save them."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from fastvec._files import StrPath, open_binary
from fastvec.evaluation.analogies import Section
from fastvec.evaluation.word_pairs import RatedPairs

logger = logging.getLogger(__name__)

# A space stands for any run of white space.
_DELIMITERS = ("\t", ";", ",", "|", " ")
_SAMPLE_LINES = 200
_HEADER_LINES = 5
_NUMBER = re.compile(r"[-+−]?(\d{1,30}([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")
_SECTION = re.compile(r'"?:(?:\s+|(?=\S+$))(.*?)["\s,;|]*')
_WORD_HEADING = re.compile(r"(word|term|w)[ _]?[1-4a-d]", re.IGNORECASE)
_RATING_HEADING = re.compile(r"sim(?!assoc)|score|mean|human|gold|rating$", re.IGNORECASE)
# What headers call the four words of a question, in order.
_QUESTION_HEADINGS = [
    re.compile(rf"((word|term|w|col|column)[ _]?)?{name}", re.IGNORECASE)
    for name in ("[a1]", "[b2]", "[c3]", "([d4]|expected|answer|target)")
]


class Line(NamedTuple):
    number: int
    text: str


def read_lines(path: StrPath, encoding: str = "utf8") -> list[Line]:
    """The lines of a file that are neither blank nor comments."""
    with open_binary(path) as file:
        content = file.read()
    try:
        return content_lines(content.decode(encoding))
    except UnicodeDecodeError as error:
        number = content.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"{path}, line {number}: not {encoding} text; save it as UTF-8, or give its encoding"
        ) from error
    except LookupError as error:
        raise ValueError(str(error)) from None


def content_lines(text: str) -> list[Line]:
    lines = enumerate(map(str.strip, text.removeprefix("\ufeff").splitlines()), 1)
    return [Line(*line) for line in lines if line[1].strip(',;"\t') and line[1][0] != "#"]


def _fields(text: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return text.split()
    fields = text.split(delimiter)
    if '"' in text and len(delimiter) == 1 and len(text) < csv.field_size_limit():
        quoted = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
        # A lone quotation mark is a word, not the start of a quoted field.
        fields = fields if text.count('"') % 2 else quoted
    fields = [field.strip() for field in fields]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _best_delimiter(lines: Sequence[Line], fits: Callable[[list[str]], bool]) -> str:
    def merit(delimiter: str) -> float:
        fitting = sum(fits(_fields(text, delimiter)) for _, text in lines[:_SAMPLE_LINES])
        # Spaces also follow other delimiters, as in `a, b, 7`.
        return fitting / 2 if delimiter == " " else fitting

    return max(_DELIMITERS, key=merit)


def _check_usable(source: StrPath, records: int, skipped: Sequence[Line], layout: str) -> None:
    """Refuse a file that is mostly something else, and report stray lines in one that is not."""
    if not skipped and records:
        return
    example = f"; line {skipped[0].number} is {skipped[0].text[:60]!r}" if skipped else ""
    if records < max(len(skipped), 1):
        raise ValueError(f"{source}: expected lines of {layout}{example}")
    logger.warning("%s: skipped %d line(s) without %s%s", source, len(skipped), layout, example)


def _is_question(fields: Sequence[str]) -> bool:
    return len(fields) == 4 and all(fields)


def _question_columns(header: Sequence[str]) -> list[int] | None:
    """Where a header puts the four words of a question, or None if this is no header."""
    columns = [
        next((column for column, name in enumerate(header) if heading.fullmatch(name)), -1)
        for heading in _QUESTION_HEADINGS
    ]
    is_header = -1 not in columns and not all(header[column].isdigit() for column in columns)
    return columns if is_header else None


def _question_header(lines: Sequence[Line]) -> tuple[int, str, list[int]] | None:
    """The place, delimiter and word columns of a header that comes before any section."""
    for place, (_, text) in enumerate(lines[:_HEADER_LINES]):
        if _SECTION.fullmatch(text):
            break
        for delimiter in _DELIMITERS:
            if columns := _question_columns(_fields(text, delimiter)):
                return place, delimiter, columns
    return None


def parse_analogies(lines: Sequence[Line], source: StrPath) -> list[Section]:
    """Questions under `: name` lines. Any before the first such line take the file's name."""
    header = _question_header(lines)
    place, delimiter, columns = header or (-1, _best_delimiter(lines, _is_question), [])
    sections = [Section(PurePath(source).stem)]
    titles: list[Line] = []
    skipped: list[Line] = []
    for line in lines[place + 1 :]:
        if ":" in line.text[:2] and (heading := _SECTION.fullmatch(line.text)):
            sections.append(Section(heading[1]))
            continue
        fields = _fields(line.text, delimiter)
        if columns:
            fields = [fields[column] for column in columns if column < len(fields)]
        if _is_question(fields):
            sections[-1].questions.append(tuple(fields))
        elif header or len(sections) > 1 or sections[0].questions:
            skipped.append(line)
        else:
            titles.append(line)
    # One line above the first section is a title, even if it has four words.
    if len(sections) > 1 and len(sections[0].questions) <= 1:
        del sections[0]
    count = sum(len(section.questions) for section in sections)
    _check_usable(source, count, skipped if count else titles + skipped, "four words")
    return sections


def _is_number(field: str) -> bool:
    return _NUMBER.fullmatch(field) is not None


def _is_rated_pair(fields: Sequence[str]) -> bool:
    return len(fields) >= 3 and any(map(_is_number, fields))


def _columns(rows: Iterable[list[str]], header: Sequence[str]) -> tuple[int, int, int]:
    """The columns of the two words and of the rating."""
    shapes = Counter(tuple(map(_is_number, row)) for row in rows if _is_rated_pair(row))
    numeric = shapes.most_common(1)[0][0] if shapes else ()
    named = [column for column, name in enumerate(header) if _WORD_HEADING.fullmatch(name)]
    textual = [column for column, is_number in enumerate(numeric) if not is_number]
    # Where the keys are numbers too, only their place tells them from the rating.
    first, second = next(found for found in (named, textual, [0, 1]) if len(found) >= 2)[:2]
    numbers = [c for c, is_number in enumerate(numeric) if is_number and c not in (first, second)]
    headed = [c for c in numbers if c < len(header) and _RATING_HEADING.search(header[c])]
    after_words = [column for column in numbers if column > second]
    return first, second, (headed or after_words or numbers[::-1] or [2])[0]


def _splits_decimal_commas(rows: Sequence[list[str]], header: Sequence[str], rating: int) -> bool:
    """Whether ratings such as 7,35 seem to have been cut in two at their comma."""
    tails = [row[rating:] for row in rows if len(row) > rating + 1]
    whole = all(tail[0].lstrip("-").isdigit() and tail[1].isdigit() for tail in tails)
    return bool(tails) and whole and len(header) < max(map(len, rows))


def parse_pairs(lines: Sequence[Line], source: StrPath, delimiter: str | None = None) -> RatedPairs:
    """Two words and a rating a line. Other columns, a title and a header may be present."""
    delimiter = delimiter or _best_delimiter(lines, _is_rated_pair)
    rows = [_fields(line.text, delimiter) for line in lines]
    first, second, rating = _columns(rows[:_SAMPLE_LINES], ())

    def is_record(row: Sequence[str]) -> bool:
        is_whole = len(row) > max(first, second, rating) and bool(row[first] and row[second])
        return is_whole and _is_number(row[rating])

    start = next((index for index, row in enumerate(rows) if is_record(row)), 0)
    # Of the lines above the first record, only one that lines up with the rest is a header.
    widths = set(map(len, rows[start:]))
    place = next((index for index in range(start) if len(rows[index]) in widths), None)
    header: list[str] = []
    if place is not None:
        header, start = rows[place], place + 1
        first, second, rating = _columns(rows[start : start + _SAMPLE_LINES], header)
    rows = rows[start:]
    records = [row for row in rows if is_record(row)]
    skipped = [line for line, row in zip(lines[start:], rows, strict=True) if not is_record(row)]
    _check_usable(source, len(records), skipped, "two words and a rating")
    if delimiter == "," and _splits_decimal_commas(records, header, rating):
        raise ValueError(
            f"{source}: commas seem to mark both columns and decimals;"
            " use decimal points, or add a header that names every column"
        )
    return RatedPairs(
        pairs=[(row[first], row[second]) for row in records],
        ratings=[float(row[rating].replace(",", ".").replace("−", "-")) for row in records],
    )


def read_analogies(path: StrPath, encoding: str = "utf8") -> list[Section]:
    return parse_analogies(read_lines(path, encoding), path)


def read_pairs(path: StrPath, delimiter: str | None = None, encoding: str = "utf8") -> RatedPairs:
    return parse_pairs(read_lines(path, encoding), path, delimiter)


def read_set(path: StrPath, encoding: str = "utf8") -> list[Section] | RatedPairs:
    """Read a test set of either kind."""
    lines = read_lines(path, encoding)
    sample = lines[:_SAMPLE_LINES]
    delimiter = _best_delimiter(sample, _is_rated_pair)
    rated = sum(_is_rated_pair(_fields(text, delimiter)) for _, text in sample)
    has_sections = any(_SECTION.fullmatch(text) for _, text in sample)
    delimiter = _best_delimiter(sample, _is_question)
    rows = [_fields(text, delimiter) for _, text in sample]
    questions = sum(_is_question(row) and not _is_rated_pair(row) for row in rows)
    if has_sections or questions > rated or _question_header(lines):
        return parse_analogies(lines, path)
    return parse_pairs(lines, path)
