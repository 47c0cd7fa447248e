"""`fastvec convert`: move vectors between file formats."""

import sys
from collections.abc import Sequence
from pathlib import PurePath

from fastvec._files import check_writable, is_plain
from fastvec.cli.options import Parser, UsageError
from fastvec.formats.any_file import LoadedVectors, read_any
from fastvec.formats.model_file import StoredModel, write_model
from fastvec.formats.projector import write_projector
from fastvec.formats.vector_file import write_vectors

FORMATS = ("binary", "text", "glove", "projector", "model")
FORMAT_OF_SUFFIX = {
    ".bin": "binary",
    ".txt": "text",
    ".vec": "text",
    ".tsv": "projector",
    ".model": "model",
    ".kv": "model",
}

DESCRIPTION = """\
Move vectors between file formats. The format of INPUT is recognised from its content.
That of OUTPUT follows its suffix, unless -to names one:

  binary     .bin         word2vec binary
  text       .txt .vec    word2vec text, which is also fastText's .vec
  glove                   text without a header
  projector  .tsv         NAME_tensor.tsv and NAME_metadata.tsv, for TensorBoard
  model      .model .kv   fastvec's model file, for KeyedVectors.load

A further .gz, .bz2, .xz or .zst compresses any but the projector's files."""

EXAMPLES = """\
  fastvec convert vectors.bin vectors.txt.gz
  fastvec convert glove.6B.300d.txt glove.kv
  fastvec convert wiki.model wiki.tsv -limit 10000"""


def build_parser() -> Parser:
    parser = Parser("convert", DESCRIPTION, EXAMPLES)
    parser.add_argument("input", metavar="INPUT", help="a vector file or a model file")
    parser.add_argument("output", metavar="OUTPUT", help="the file to write")
    parser.option("to", "the format to write", choices=FORMATS)
    parser.option("limit", "keep only the first N rows", type=int, metavar="N")
    parser.option("encoding", "the encoding of the input's keys", default="utf8")
    parser.option(
        "unicode-errors",
        "what to do with bytes that are not in that encoding; surrogateescape keeps them",
        choices=("strict", "replace", "ignore", "surrogateescape"),
        default="strict",
    )
    return parser


def output_format(output: str, stated: str | None) -> str:
    name = PurePath(output if is_plain(output) else PurePath(output).stem)
    chosen = stated or FORMAT_OF_SUFFIX.get(name.suffix.lower())
    if chosen is None:
        raise UsageError(
            f"the name {output!r} does not tell the format; add -to and one of {', '.join(FORMATS)}"
        )
    if chosen == "projector" and not is_plain(output):
        raise UsageError("the projector reads only uncompressed local files")
    return chosen


def write(output: str, chosen: str, loaded: LoadedVectors, unicode_errors: str) -> str:
    """Write the vectors, and return the names of the files."""
    keys, vectors, counts = loaded
    if chosen == "projector":
        return " and ".join(write_projector(output.removesuffix(".tsv"), keys, vectors))
    if chosen == "model":
        arrays = {"vectors": vectors} if counts is None else {"vectors": vectors, "counts": counts}
        write_model(output, StoredModel("KeyedVectors", {}, keys, arrays))
    else:
        write_vectors(
            output,
            keys,
            vectors,
            binary=chosen == "binary",
            header=chosen != "glove",
            unicode_errors=unicode_errors,
        )
    return output


def run(arguments: Sequence[str]) -> None:
    options = build_parser().parse(arguments)
    chosen = output_format(options.output, options.to)
    if chosen != "projector":  # Its output is the start of two names, and may be a folder's too.
        check_writable(options.output)
    loaded = read_any(
        options.input,
        encoding=options.encoding,
        unicode_errors=options.unicode_errors,
        limit=options.limit,
    )
    written = write(options.output, chosen, loaded, options.unicode_errors)
    rows, dimensions = loaded.vectors.shape
    print(f"Wrote {rows:,} x {dimensions} vectors ({chosen}) to {written}", file=sys.stderr)
