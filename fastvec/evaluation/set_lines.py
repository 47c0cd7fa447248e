"""Lines and fields of test sets, as published and as spreadsheets save them."""

import csv
import logging
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

from fastvec._files import StrPath, open_binary

logger = logging.getLogger(__name__)

type Test = Callable[[list[str]], bool]

# A space stands for any run of white space.
_DELIMITERS = ("\t", ";", ",", "|", " ")
SAMPLE_LINES = 200
_HEADER_LINES = 5
_NUMBER = re.compile(r"[-+−]?(\d{1,30}([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")
SECTION = re.compile(r'"?:(?:\s+|(?=\S+$))(.*?)["\s,;|]*')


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


def split_fields(text: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return text.split()
    fields = text.split(delimiter)
    if '"' in text and len(delimiter) == 1 and len(text) < csv.field_size_limit():
        quoted = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
        # A lone quotation mark is a word, not the start of a quoted field.
        fields = fields if text.count('"') % 2 else quoted
    fields = list(map(str.strip, fields))
    while fields and not fields[-1]:
        fields.pop()
    return fields


def best_delimiter(lines: Sequence[Line], fits: Test) -> str:
    """The first of those that make the most lines fit. A record has two fields or more."""
    sample = [text for _, text in lines[:SAMPLE_LINES]]
    merits: dict[str, float] = {}
    for delimiter in _DELIMITERS:
        texts = (text for text in sample if delimiter in text or delimiter == " ")
        fitting = sum(fits(split_fields(text, delimiter)) for text in texts)
        # Spaces also follow other delimiters, as in `a, b, 7`.
        merits[delimiter] = fitting / 2 if delimiter == " " else fitting
        if fitting == len(sample):
            break
    return max(merits, key=merits.__getitem__)


def check_usable(source: StrPath, records: int, skipped: Sequence[Line], layout: str) -> None:
    """Refuse a file that is mostly something else, and report stray lines in one that is not."""
    if not skipped and records:
        return
    example = f"; line {skipped[0].number} is {skipped[0].text[:60]!r}" if skipped else ""
    if records < max(len(skipped), 1):
        raise ValueError(f"{source}: expected lines of {layout}{example}")
    logger.warning("%s: skipped %d line(s) without %s%s", source, len(skipped), layout, example)


class Header(NamedTuple):
    """`columns` holds the column of each heading sought, and the records are `lines`."""

    names: list[str]
    columns: list[int]
    delimiter: str
    lines: Sequence[Line]


def column_headed(heading: re.Pattern[str], names: Sequence[str]) -> int | None:
    return next((column for column, name in enumerate(names) if heading.fullmatch(name)), None)


def find_header(lines: Sequence[Line], headings: Sequence[re.Pattern[str]]) -> Header | None:
    """A line with all of `headings`, near the top and before any section."""
    for place, (_, text) in enumerate(lines[:_HEADER_LINES]):
        if SECTION.fullmatch(text):
            break
        for delimiter in _DELIMITERS:
            names = split_fields(text, delimiter)
            found = [column_headed(heading, names) for heading in headings]
            columns = [column for column in found if column is not None]
            if len(columns) == len(headings) and not all(names[c].isdigit() for c in columns):
                header = Header(names, columns, delimiter, lines[place + 1 :])
                if _lines_up(header):
                    return header
    return None


def _lines_up(header: Header) -> bool:
    """Whether most records have the header's columns. A title may hold the same words."""
    least = len(header.names) if header.delimiter == " " else max(header.columns) + 1
    widths = [len(split_fields(text, header.delimiter)) for _, text in header.lines[:SAMPLE_LINES]]
    return 2 * sum(width >= least for width in widths) >= len(widths)


def label_key(name: str) -> str:
    """What the ways to type one category's or section's name have in common."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def is_number(field: str) -> bool:
    return _NUMBER.fullmatch(field) is not None


def share_fitting(lines: Sequence[Line], fits: Test, unless: Test = lambda _: False) -> float:
    """The share of the first lines that fit, with the best delimiter."""
    delimiter = best_delimiter(lines, fits)
    rows = [split_fields(text, delimiter) for _, text in lines[:SAMPLE_LINES]]
    return sum(fits(row) and not unless(row) for row in rows) / max(len(rows), 1)


def records_of(
    lines: Sequence[Line], delimiter: str, fits: Test, source: StrPath, layout: str, titled: bool
) -> list[tuple[Line, list[str]]]:
    """The lines that fit, with their fields. If `titled`, those above the first are no fault."""
    rows = [(line, split_fields(line.text, delimiter)) for line in lines]
    records = [(line, fields) for line, fields in rows if fits(fields)]
    start = records[0][0].number if titled and records else 0
    skipped = [line for line, fields in rows if line.number > start and not fits(fields)]
    check_usable(source, len(records), skipped, layout)
    return records
