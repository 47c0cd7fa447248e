"""Reading test sets: analogies and word pairs here, and any kind by its content."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, pairwise
from pathlib import Path, PurePath

from fastvec._checks import one_of
from fastvec._files import StrPath
from fastvec.evaluation import category_files, choice_files
from fastvec.evaluation.set_lines import (
    SAMPLE_LINES,
    SECTION,
    Line,
    best_delimiter,
    check_usable,
    column_headed,
    find_header,
    is_number,
    label_key,
    read_lines,
    share_fitting,
    split_fields,
)
from fastvec.evaluation.sets import AnySet, Categories, Choices, Question, RatedPairs, Section

_WORD_HEADING = re.compile(r"(word|term|w)[ _]?[1-4a-d]", re.IGNORECASE)
_RATING_HEADING = re.compile(r"sim(?!assoc)|score|mean|human|gold|rating$", re.IGNORECASE)
# What headers call the four words of a question, in order.
_QUESTION_HEADINGS = [
    re.compile(rf"((word|term|w|col|column)[ _]?)?{name}", re.IGNORECASE)
    for name in ("[a1]", "[b2]", "[c3]", "([d4]|expected|answer|target)")
]
_SECTION_HEADING = re.compile("section|type|category|relation", re.IGNORECASE)
_LAYOUTS = (
    "four words, two words and a rating, a word and four or more choices, or a word and a category"
)
_NOTES = re.compile(r"\.|readme|licen[cs]e", re.IGNORECASE)


def _is_question(fields: Sequence[str]) -> bool:
    return len(fields) == 4 and all(fields)


def parse_analogies(lines: Sequence[Line], source: StrPath) -> list[Section]:
    """Questions under `: name` lines. Any before the first such line take the file's name."""
    header = find_header(lines, _QUESTION_HEADINGS)
    delimiter = header.delimiter if header else best_delimiter(lines, _is_question)
    naming = column_headed(_SECTION_HEADING, header.names) if header else None
    named: dict[str, Section] = {}
    sections = [Section(PurePath(source).stem)]
    titles: list[Line] = []
    skipped: list[Line] = []
    for line in header.lines if header else lines:
        if ":" in line.text[:2] and (heading := SECTION.fullmatch(line.text)):
            sections.append(Section(heading[1]))
            continue
        fields = split_fields(line.text, delimiter)
        name = "" if naming is None else "".join(fields[naming : naming + 1])
        if header:
            fields = [fields[column] for column in header.columns if column < len(fields)]
        if _is_question(fields) and name:
            named.setdefault(label_key(name), Section(name)).questions.append(tuple(fields))
        elif _is_question(fields):
            sections[-1].questions.append(tuple(fields))
        elif header or len(sections) > 1 or sections[0].questions:
            skipped.append(line)
        else:
            titles.append(line)
    # One line above the first section is a title, even if it has four words.
    if len(sections) > 1 and len(sections[0].questions) <= 1:
        del sections[0]
    if named:
        sections = [*named.values(), *(section for section in sections if section.questions)]
    count = sum(len(section.questions) for section in sections)
    check_usable(source, count, skipped if count else titles + skipped, "four words")
    return sections


def _is_rated_pair(fields: Sequence[str]) -> bool:
    return len(fields) >= 3 and any(map(is_number, reversed(fields)))


def _columns(rows: Iterable[list[str]], header: Sequence[str]) -> tuple[int, int, int]:
    """The columns of the two words and of the rating."""
    shapes = Counter(filter(any, (tuple(map(is_number, row)) for row in rows if len(row) >= 3)))
    numeric = shapes.most_common(1)[0][0] if shapes else ()
    named = [column for column, name in enumerate(header) if _WORD_HEADING.fullmatch(name)]
    textual = [column for column, holds_number in enumerate(numeric) if not holds_number]
    # Where the keys are numbers too, only their place tells them from the rating.
    first, second = next(found for found in (named, textual, [0, 1]) if len(found) >= 2)[:2]
    numbers = [c for c in range(len(numeric)) if numeric[c] and c not in (first, second)]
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
    delimiter = delimiter or best_delimiter(lines, _is_rated_pair)
    rows = [split_fields(line.text, delimiter) for line in lines]
    first, second, rating = _columns(rows[:SAMPLE_LINES], ())

    def is_record(row: Sequence[str]) -> bool:
        is_whole = len(row) > max(first, second, rating) and bool(row[first] and row[second])
        return is_whole and is_number(row[rating])

    start = next((index for index, row in enumerate(rows) if is_record(row)), 0)
    # Of the lines above the first record, only one that lines up with the rest is a header.
    widths = set(map(len, rows[start:]))
    place = next((index for index in range(start) if len(rows[index]) in widths), None)
    header: list[str] = []
    if place is not None:
        header, start = rows[place], place + 1
        first, second, rating = _columns(rows[start : start + SAMPLE_LINES], header)
    rows = rows[start:]
    are_records = list(map(is_record, rows))
    records = list(compress(rows, are_records))
    skipped = [line for line, fits in zip(lines[start:], are_records, strict=True) if not fits]
    check_usable(source, len(records), skipped, "two words and a rating")
    if delimiter == "," and _splits_decimal_commas(records, header, rating):
        raise ValueError(
            f"{source}: commas seem to mark both columns and decimals;"
            " use decimal points, or add a header that names every column"
        )
    ratings = [float(row[rating].replace(",", ".").replace("−", "-")) for row in records]
    counts_up = all(later == earlier + 1 for earlier, later in pairwise(ratings))
    if rating == 0 and len(ratings) > 10 and counts_up:
        raise ValueError(f"{source}: expected a rating for each pair, but only rows are numbered")
    return RatedPairs([(row[first], row[second]) for row in records], ratings)


def _files_in(path: StrPath) -> Sequence[StrPath]:
    """A folder's files, other than notes about them, or else the path itself."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(
            "a test set must be a path, or the RatedPairs, Choices or Categories that its score"
            f" takes, not a {type(path).__name__}"
        )
    folder = Path(path).expanduser()
    if not folder.is_dir():
        return [path]
    files = sorted(f for f in folder.iterdir() if f.is_file() and not _NOTES.match(f.name))
    if not files:
        raise ValueError(f"{path}: this folder holds no test set")
    return files


def read_analogies(path: StrPath, encoding: str = "utf8") -> list[Section]:
    """The sections of a file, or of each file in a folder."""
    files = _files_in(path)
    return [part for file in files for part in parse_analogies(read_lines(file, encoding), file)]


def _only_file(path: StrPath) -> StrPath:
    files = _files_in(path)
    if len(files) > 1:
        raise ValueError(
            f"{path}: name one of this folder's {len(files)} files, such as {files[0]}"
        )
    return files[0]


def read_pairs(path: StrPath, delimiter: str | None = None, encoding: str = "utf8") -> RatedPairs:
    path = _only_file(path)
    return parse_pairs(read_lines(path, encoding), path, delimiter)


def read_choices(path: StrPath, encoding: str = "utf8") -> Choices:
    path = _only_file(path)
    return choice_files.parse_choices(read_lines(path, encoding), path, encoding)


def read_categories(path: StrPath, encoding: str = "utf8") -> Categories:
    """The categories in a file, or in a folder that has a list of words for each."""
    files = _files_in(path)
    if len(files) == 1:
        return category_files.parse_categories(read_lines(files[0], encoding), files[0])
    return Categories({PurePath(f).stem: category_files.read_words(f, encoding) for f in files})


READERS: dict[str, Callable[..., AnySet]] = {
    "analogies": read_analogies,
    "similarity": read_pairs,
    "synonyms": read_choices,
    "categories": read_categories,
}


def _kind_of(lines: Sequence[Line], source: StrPath) -> str:
    if any(SECTION.fullmatch(text) for _, text in lines[:SAMPLE_LINES]):
        return "analogies"
    if choice_files.is_marked(lines):
        return "synonyms"
    if find_header(lines, _QUESTION_HEADINGS):
        return "analogies"
    if category_files.is_marked(lines):
        return "categories"
    shares = {
        "similarity": share_fitting(lines, _is_rated_pair),
        "analogies": share_fitting(lines, _is_question, unless=_is_rated_pair),
    }
    if max(shares.values()) < 0.5:
        for kind, fits in ("synonyms", choice_files.fits), ("categories", category_files.fits):
            if share_fitting(lines, fits) > 0.5:
                return kind
    if not any(shares.values()):
        check_usable(source, 0, lines, _LAYOUTS)
    return max(shares, key=shares.__getitem__)


def read_set(path: StrPath, encoding: str = "utf8", kind: str | None = None) -> AnySet:
    """Read a test set of a `kind` in `READERS`, or else of the kind that its content shows."""
    if kind is not None:
        return READERS[one_of("kind", kind, READERS)](path, encoding=encoding)
    file, *others = _files_in(path)
    lines = read_lines(file, encoding)
    is_lists = others and category_files.is_word_list(lines)
    kind = "categories" if is_lists else _kind_of(lines, file)
    if others:
        return READERS[kind](path, encoding=encoding)
    # A pipe can be read only once, so these lines are used.
    if kind == "synonyms":
        return choice_files.parse_choices(lines, file, encoding)
    if kind == "categories":
        return category_files.parse_categories(lines, file)
    return parse_analogies(lines, file) if kind == "analogies" else parse_pairs(lines, file)


def analogies_from(source: StrPath | Iterable[Section] | Iterable[Question]) -> list[Section]:
    """The sections of a file, those given, or one that holds the given questions."""
    if isinstance(source, str | os.PathLike):
        return read_analogies(source)
    items: list[Section | Question] = list(source)
    questions = [item for item in items if not isinstance(item, Section)]
    sections = [item for item in items if isinstance(item, Section)]
    return sections + [Section("questions", questions)] * bool(questions)
