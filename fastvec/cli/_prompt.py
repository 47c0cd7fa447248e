"""What the commands that stand in for the C query tools share."""

import io
import sys
from collections.abc import Iterator, Sequence

from fastvec.cli.options import Parser
from fastvec.formats.any_file import read_any
from fastvec.models._unknown_key import near_spellings
from fastvec.models.keyedvectors import KeyedVectors

NEIGHBOURS = 40
VECTORS_HELP = "vectors in any format: word2vec binary or text, GloVe, .vec or a model file"


def add_file_argument(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE", help=VECTORS_HELP)


def load(path: str, limit: int = 0) -> KeyedVectors:
    """Read vectors, keeping bytes that are not UTF-8 so that they can be typed and printed."""
    loaded = read_any(path, unicode_errors="surrogateescape", limit=limit)
    return KeyedVectors.from_arrays(map(str, loaded.keys), loaded.vectors)


def pass_bytes_through() -> None:
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf8", errors="surrogateescape")


def as_bytes(word: str) -> bytes:
    return word.encode("utf8", "surrogateescape")


def from_bytes(word: bytes) -> str:
    return word.decode("utf8", "surrogateescape")


def queries(prompt: str) -> Iterator[list[str]]:
    """Prompt for lines of words until EXIT or the end of input."""
    pass_bytes_through()
    while True:
        print(f"{prompt} (EXIT to break): ", end="", flush=True)
        line = sys.stdin.readline()
        # Only ASCII space separates: a key may hold a no-break space.
        words = [from_bytes(word) for word in as_bytes(line).split()]
        if words == ["EXIT"]:
            return
        if not line:
            print()
            return
        if words:
            yield words


def print_positions(vectors: KeyedVectors, words: Sequence[str]) -> bool:
    """Print each word's row, up to the first unknown word. Returns whether all are known."""
    for word in words:
        print(f"\nWord: {word}  Position in vocabulary: {vectors.get_index(word, -1)}")
        if word not in vectors:
            print("Out of dictionary word!", flush=True)
            if near := near_spellings(word, vectors.key_to_index):
                print(f"fastvec: did you mean {', '.join(map(repr, near))}?", file=sys.stderr)
            return False
    return True


def print_neighbours(heading: str, neighbours: Sequence[tuple[str, float]]) -> None:
    print(f"\n{'Word':>50}{heading:>22}\n{'-' * 72}")
    for word, score in neighbours:
        print(f"{from_bytes(as_bytes(word).rjust(50))}\t\t{score:f}")
