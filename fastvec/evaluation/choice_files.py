"""Reading multiple-choice synonym questions: TOEFL's two files, ESL's lines, or a table."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from string import ascii_lowercase

from fastvec._files import StrPath
from fastvec.evaluation.set_lines import (
    SAMPLE_LINES,
    Header,
    Line,
    best_delimiter,
    check_usable,
    find_header,
    is_number,
    read_lines,
    records_of,
    split_fields,
)
from fastvec.evaluation.sets import Choices, Question

_LAYOUT = "a word, its synonym and the wrong choices"
_MOST_FIELDS = 30  # Longer lines are taken for a corpus that was given by mistake.
_STEM = re.compile(r"(\d{1,9})[.)]\s+(\S.*)")
_CHOICE = re.compile(r"\(?([a-z])[.)]\s+(\S.*)", re.IGNORECASE)
_KEY = re.compile(r"(\d{1,9})\b.*\b([a-z])", re.IGNORECASE)
_HEADINGS = [
    re.compile("question|word|stem|prompt|target", re.IGNORECASE),
    re.compile("(correct|right)([ _]?(answer|choice))?|answer|synonym|solution", re.IGNORECASE),
]
_CHOICE_HEADING = re.compile(
    r"[a-z]|\d|(choice|option|alternative|distractor|decoy|wrong|foil)s?[ _]?\w?", re.IGNORECASE
)


def _is_numbered(lines: Sequence[Line]) -> bool:
    sample = [text for _, text in lines[:SAMPLE_LINES]]
    return 2 * sum(bool(_CHOICE.fullmatch(text)) for text in sample) > len(sample)


def _choice_columns(header: Header) -> list[int]:
    """In the order of their headings, which is the order that answers point into."""
    names = [name.lower() for name in header.names]
    columns = [column for column, name in enumerate(names) if _CHOICE_HEADING.fullmatch(name)]
    return sorted(columns, key=names.__getitem__)


def _header(lines: Sequence[Line]) -> Header | None:
    header = find_header(lines, _HEADINGS)
    return header if header and _choice_columns(header) else None


def _lacks_words(lines: Sequence[Line]) -> bool:
    """Whether a table has choices, and answers that pick among them, but no column of words."""
    header = None if _header(lines) else find_header(lines, _HEADINGS[1:])
    if header is None or len(columns := _choice_columns(header)) < 2:
        return False
    marks = {*ascii_lowercase[: len(columns)], *map(str, range(len(columns) + 1))}
    rows = [split_fields(text.lower(), header.delimiter) for _, text in header.lines[:SAMPLE_LINES]]
    rows = [row for row in rows if len(row) > max(*columns, *header.columns)]
    answers = [row[header.columns[0]] for row in rows]
    # Analogies may repeat d under `answer`.
    if answers == [row[columns[-1]] for row in rows]:
        return False
    picks = sum(
        answer in marks or answer in (row[column] for column in columns)
        for answer, row in zip(answers, rows, strict=True)
    )
    return 2 * picks > len(rows)


def is_marked(lines: Sequence[Line]) -> bool:
    """Whether lettered choices or a header show that these are such questions."""
    return _is_numbered(lines) or _header(lines) is not None or _lacks_words(lines)


def fits(fields: list[str]) -> bool:
    """Whether a line is such a question. One of four words could as well be an analogy."""
    return 5 <= len(fields) <= _MOST_FIELDS and all(fields) and not any(map(is_number, fields))


def parse_choices(lines: Sequence[Line], source: StrPath, encoding: str = "utf8") -> Choices:
    if _is_numbered(lines):
        return Choices(_numbered(lines, source, encoding))
    if _lacks_words(lines):
        raise ValueError(
            f"{source}: this table has choices and answers, but no column of the words that they"
            " are for; head that column `word` or `question`"
        )
    header = _header(lines)
    records = _under_header(header, source) if header else _bare(lines, source)
    rows = [[field.lower() for field in fields] for _, fields in records]
    places = _places([row[-1] for row in rows], max(map(len, rows)) - 2, source)
    # The last field may point at the right choice, or repeat it.
    repeats = 2 * sum(row[-1] in row[1:-1] for row in rows) > len(rows)
    questions = []
    for line, (word, *choices) in records:
        answer = choices.pop() if header or places or repeats else choices[0]
        if places:
            answer = "".join(choices[places[answer.lower()] :][:1])
        elif repeats and answer.lower() not in map(str.lower, choices):
            answer = ""
        questions.append(_question(word, answer, choices, f"{source}, line {line.number}"))
    return Choices(questions)


def _question(word: str, answer: str, choices: Sequence[str], where: str) -> Question:
    wrong = [choice for choice in choices if choice and choice.lower() != answer.lower()]
    if not answer:
        raise ValueError(f"{where}: the answer is not one of the choices")
    if not wrong:
        raise ValueError(f"{where}: this question has no wrong choice")
    return word, answer, *wrong


def _under_header(header: Header, source: StrPath) -> list[tuple[Line, list[str]]]:
    """Each record as its word, its choices and its answer."""
    word, answer = header.columns
    choices = _choice_columns(header)

    def is_whole(fields: list[str]) -> bool:
        return len(fields) > max(word, answer, min(choices)) and bool(
            fields[word] and fields[answer]
        )

    records = records_of(header.lines, header.delimiter, is_whole, source, _LAYOUT, titled=False)
    return [
        (line, ["".join(fields[column : column + 1]) for column in (word, *choices, answer)])
        for line, fields in records
    ]


def _bare(lines: Sequence[Line], source: StrPath) -> list[tuple[Line, list[str]]]:
    delimiter = best_delimiter(lines, lambda fields: len(fields) >= 3)
    widths = Counter(len(split_fields(text, delimiter)) for _, text in lines)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)

    def is_whole(fields: list[str]) -> bool:
        # Only its number of words tells a question with spaces between them from prose.
        return len(fields) >= 3 and all(fields) and (delimiter != " " or len(fields) == usual)

    records = records_of(lines, delimiter, is_whole, source, _LAYOUT, titled=True)
    if 4 * len({fields[0] for _, fields in records}) < len(records):
        raise ValueError(
            f"{source}: expected lines of {_LAYOUT}, but most start with the same words"
        )
    return records


def _places(marks: Sequence[str], choices: int, source: StrPath) -> dict[str, int]:
    """The place that each answer stands for, if all are letters or all are numbers."""
    if set(marks) <= set(ascii_lowercase):
        return {letter: place for place, letter in enumerate(ascii_lowercase)}
    if not all(mark.isdecimal() and len(mark) < 3 for mark in marks):
        return {}
    numbers = {mark: int(mark) for mark in marks}
    first = min(*numbers.values(), 1)
    if first and max(numbers.values()) < choices:
        raise ValueError(f"{source}: the answers may count from 0 or from 1; give letters or words")
    return {mark: number - first for mark, number in numbers.items()}


def _numbered(lines: Sequence[Line], source: StrPath, encoding: str) -> list[Question]:
    """TOEFL's layout: `1. word`, then `a. choice` lines, with the answers in another file."""
    blocks: list[tuple[Line, int, str, dict[str, str]]] = []
    skipped = []
    for line in lines:
        if stem := _STEM.fullmatch(line.text):
            blocks.append((line, int(stem[1]), stem[2], {}))
        elif blocks and (choice := _CHOICE.fullmatch(line.text)):
            if choice[1].lower() in blocks[-1][3]:
                raise ValueError(f"{source}, line {line.number}: a second choice {choice[1]!r}")
            blocks[-1][3][choice[1].lower()] = choice[2]
        elif blocks:
            skipped.append(line)
    check_usable(source, len(blocks), skipped, "`1. word` and `a. choice`")
    letters = _answer_letters(source, encoding)
    questions = []
    for line, number, word, choices in blocks:
        where = f"{source}, line {line.number}"
        if number not in letters:
            raise ValueError(f"{where}: the .ans file has no answer to question {number}")
        questions.append(
            _question(word, choices.get(letters[number], ""), [*choices.values()], where)
        )
    return questions


def _answer_letters(source: StrPath, encoding: str) -> dict[int, str]:
    path = re.sub(r"\.qst((?:\.\w+)?)$|(?:\.\w+)?$", r".ans\1", os.fspath(source), count=1)
    try:
        lines = read_lines(path, encoding)
    except FileNotFoundError:
        raise ValueError(f"{source}: numbered questions need their answers in {path}") from None
    return {int(key[1]): key[2].lower() for _, text in lines if (key := _KEY.fullmatch(text))}
