"""`fastvec word-analogy`: answers to analogies as they are typed."""

from collections.abc import Sequence

from fastvec.cli import _prompt
from fastvec.cli.options import Parser

DESCRIPTION = """\
Type three words a b c, and see the 40 best answers to "a is to b as c is to ?": the
words nearest to b - a + c. Words after the third are kept out of the answers.
EXIT or the end of input (Ctrl-D) stops."""

EXAMPLES = """\
  fastvec word-analogy vectors.bin
  echo "paris france berlin" | fastvec word-analogy vectors.bin"""


def run(arguments: Sequence[str]) -> None:
    parser = Parser("word-analogy", DESCRIPTION, EXAMPLES)
    _prompt.add_file_argument(parser)
    vectors = _prompt.load(parser.parse(arguments).file)
    for words in _prompt.queries("Enter three words"):
        if len(words) < 3:
            print(
                f"Only {len(words)} words were entered.. three words are needed at the input"
                " to perform the calculation"
            )
        elif _prompt.print_positions(vectors, words):
            a, b, c, *barred = words
            terms = [(a, -1.0), (b, 1.0), (c, 1.0), *((word, 0.0) for word in barred)]
            nearest = vectors.most_similar(terms, topn=_prompt.NEIGHBOURS)
            _prompt.print_neighbours("Distance", [entry for entry in nearest if entry[1] > 0])
