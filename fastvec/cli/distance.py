"""`fastvec distance`: the words nearest to those typed."""

from collections.abc import Sequence

from fastvec.cli import _prompt
from fastvec.cli.options import Parser

DESCRIPTION = """\
Type a word, and see the 40 words nearest to it by cosine. Several words on a line
stand for their sum. EXIT or the end of input (Ctrl-D) stops."""

EXAMPLES = """\
  fastvec distance vectors.bin
  echo "france" | fastvec distance glove.6B.100d.txt.gz"""


def run(arguments: Sequence[str]) -> None:
    parser = Parser("distance", DESCRIPTION, EXAMPLES)
    _prompt.add_file_argument(parser)
    vectors = _prompt.load(parser.parse(arguments).file)
    for words in _prompt.queries("Enter word or sentence"):
        if _prompt.print_positions(vectors, words):
            nearest = vectors.most_similar(words, topn=_prompt.NEIGHBOURS)
            _prompt.print_neighbours("Cosine distance", nearest)
