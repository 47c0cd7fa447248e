"""Naming a file from its first bytes, to tell users what they have in place of what they need."""

import re

from fastvec.corpus.saved_file import MAGIC

SIGNATURE_BYTES = 512

_MODEL = re.compile(rb'.{8}\{"__metadata__":\{"format":"fastvec"\}', re.DOTALL)

_OTHER_FILES = {
    rb"\x80[\x02-\x05][\x95c}\]]": (
        "a Python pickle, as gensim's `save` writes. fastvec does not load pickles, since they "
        "can run code. If you trust the file, load it with gensim and pass the result to "
        "`fastvec.Word2Vec.from_gensim` or `fastvec.KeyedVectors.from_gensim`"
    ),
    re.escape(MAGIC): "an encoded corpus, which holds no vectors; train on it",
    rb"\xba\x16\x4f\x2f": (
        "a fastText model, which is not the word2vec binary format; use its .vec file"
    ),
    rb'.{4}\0{4}\{".{40}': "a safetensors file that fastvec did not write",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype\s|\?xml\s|html(>\s*<|\s+[a-z]))": (
        "an HTML or XML page, probably from a download that failed"
    ),
    rb"version https://git-lfs": "a Git LFS pointer; fetch the real file with `git lfs pull`",
    rb"\x1f\x8b\x08": "compressed with gzip; decompress it, or end its name in .gz",
    rb"BZh[1-9]1AY&SY": "compressed with bzip2; decompress it, or end its name in .bz2",
    rb"\xfd7zXZ\0": "compressed with xz; decompress it, or end its name in .xz",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard; decompress it, or end its name in .zst",
    rb"PK\x03\x04": "a zip archive; unpack it first",
    rb".{257}ustar(\x0000|  \0)": "a tar archive; unpack it first",
    rb"\x93NUMPY": "a NumPy array, which has no keys; read it with `numpy.load`",
    rb"(\xff\xfe|\xfe\xff)[^\n]{0,200}\0[ \t]|(\d\0){1,12} \0|(\0\d){1,12}\0 ": (
        "text in UTF-16; save it as UTF-8"
    ),
}


def is_model(head: bytes) -> bool:
    return _MODEL.match(head) is not None


def refuse_cr_line_ends(head: bytes) -> None:
    if b"\n" not in head and re.search(rb"\d[ \t]*\r[^\r ]", head):
        raise ValueError("its lines end in CR alone; save it with LF or CRLF line ends")


def refuse_other_files(head: bytes) -> None:
    """Raise ValueError if `head` starts a kind of file that is often mistaken for ours."""
    if not head:
        raise EOFError("the file is empty")
    for pattern, description in _OTHER_FILES.items():
        if re.match(pattern, head[:SIGNATURE_BYTES], re.DOTALL):
            raise ValueError(f"this file is {description}")
