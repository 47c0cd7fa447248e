# Tokenising, counting words, and passes over ids.

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport uint16_t

import numpy as np


cdef extern from "text/tokenise.h" nogil:
    enum:
        FV_LINE_END, FV_UNKNOWN, FV_WORD_PARTS
    ctypedef enum fv_status:
        FV_OK, FV_NO_MEMORY, FV_TOO_MANY_WORDS, FV_BAD_INDEX
    ctypedef struct fv_words:
        uint8_t *text
        int64_t *starts
        int64_t size
    ctypedef struct fv_word_table:
        fv_words words
        int64_t *counts
    fv_status fv_word_table_init(fv_word_table *)
    void fv_word_table_free(fv_word_table *)
    fv_status fv_encode_words(fv_word_table *, fv_words, int64_t, bint, int32_t *)
    void fv_word_parts(const fv_word_table *, uint16_t *)
    fv_status fv_encode_text(fv_word_table *, const uint8_t *, int64_t, int32_t *, int64_t *)
    int64_t fv_last_boundary(const uint8_t *, int64_t)

cdef extern from "text/id_stream.h" nogil:
    enum:
        FV_SPELL_SLACK
    ctypedef struct fv_line_cutter:
        int64_t longest
        bint keep_line_ends
        int64_t open_tokens, tokens, lines
    int64_t fv_cut_lines(fv_line_cutter *, const int32_t *, int64_t, int32_t *)
    fv_status fv_renumber(int32_t *, int64_t, const int32_t *, int64_t)
    int64_t fv_spell_ids(const int32_t *, int64_t, fv_words, int64_t, uint8_t *)


LINE_END = FV_LINE_END
UNKNOWN = FV_UNKNOWN
WORD_PARTS = FV_WORD_PARTS


cdef int check_status(fv_status status) except -1:
    if status == FV_NO_MEMORY:
        raise MemoryError
    if status == FV_TOO_MANY_WORDS:
        raise ValueError("more than 2,147,483,000 distinct words; set max_vocab_size")
    if status == FV_BAD_INDEX:
        raise IndexError("an id or offset is out of range")
    return 0


cdef copy_of(const void *memory, int64_t count, dtype):
    cdef int64_t size = count * np.dtype(dtype).itemsize
    return np.frombuffer((<const char *>memory)[:size] if size else b"", dtype)


cdef class WordTable:
    """Numbers and counts words. One thread at a time may add; any number may only look up."""

    cdef fv_word_table table

    def __cinit__(self):
        check_status(fv_word_table_init(&self.table))

    def __dealloc__(self):
        fv_word_table_free(&self.table)

    def __len__(self):
        return self.table.words.size

    @property
    def text_bytes(self):
        return self.table.words.starts[self.table.words.size]

    def parts(self):
        parts = np.empty(self.table.words.size, np.uint16)
        cdef uint16_t[::1] out = parts
        with nogil:
            fv_word_parts(&self.table, &out[0])
        return parts

    def encode_text(self, const uint8_t[::1] text):
        ids = np.empty(text.shape[0], np.int32)
        cdef int32_t[::1] out = ids
        cdef int64_t count
        cdef fv_status status
        with nogil:
            status = fv_encode_text(&self.table, &text[0], text.shape[0], &out[0], &count)
        check_status(status)
        return ids[:count]

    def encode_words(self, const uint8_t[::1] text, const int64_t[::1] starts, *, bint add):
        ids = np.empty(starts.shape[0] - 1, np.int32)
        cdef int32_t[::1] out = ids
        cdef fv_words words = fv_words(<uint8_t *>&text[0], <int64_t *>&starts[0], out.shape[0])
        cdef fv_status status
        with nogil:
            status = fv_encode_words(&self.table, words, text.shape[0], add, &out[0])
        check_status(status)
        return ids

    def words(self, int64_t first=0):
        cdef fv_words words = self.table.words
        check_status(FV_OK if 0 <= first <= words.size else FV_BAD_INDEX)
        cdef int64_t skipped = words.starts[first]
        return (
            copy_of(words.text + skipped, words.starts[words.size] - skipped, np.uint8),
            copy_of(words.starts + first, words.size - first + 1, np.int64) - skipped,
        )

    def counts(self):
        return copy_of(self.table.counts, self.table.words.size, np.int64)


def decode_words(const uint8_t[::1] text, const int64_t[::1] starts, const int64_t[::1] ends,
                 const char *errors=b"surrogateescape"):
    cdef const char *letters = <const char *>&text[0]
    cdef list words = []
    cdef Py_ssize_t i
    for i in range(min(starts.shape[0], ends.shape[0])):
        if not 0 <= starts[i] <= ends[i] < text.shape[0]:
            check_status(FV_BAD_INDEX)
        words.append(PyUnicode_DecodeUTF8(letters + starts[i], ends[i] - starts[i], errors))
    return words


def last_boundary(const uint8_t[::1] text):
    return fv_last_boundary(&text[0], text.shape[0])


cdef class LineCutter:
    cdef fv_line_cutter state

    def __cinit__(self, longest, bint keep_line_ends):
        self.state = fv_line_cutter(longest or 2**62, keep_line_ends, 0, 0, 0)
        if self.state.longest < 1:
            raise ValueError("a line must hold at least one token")

    @property
    def tokens(self):
        return self.state.tokens

    @property
    def lines(self):
        return self.state.lines

    def cut(self, const int32_t[::1] ids):
        cdef int64_t size = ids.shape[0]
        result = np.empty(size + size // self.state.longest + 1, np.int32)
        cdef int32_t[::1] out = result
        with nogil:
            size = fv_cut_lines(&self.state, &ids[0], size, &out[0])
        return result[:size]

    def finish(self):
        self.state.keep_line_ends = True
        return self.cut(np.array([FV_LINE_END], np.int32))


def renumber(int32_t[::1] ids, const int32_t[::1] lookup):
    cdef fv_status status
    with nogil:
        status = fv_renumber(&ids[0], ids.shape[0], &lookup[0], lookup.shape[0])
    check_status(status)


def spell_ids(const int32_t[::1] ids, const uint8_t[::1] text, const int64_t[::1] starts):
    cdef fv_words words = fv_words(<uint8_t *>&text[0], <int64_t *>&starts[0], starts.shape[0] - 1)
    cdef int64_t size
    with nogil:
        size = fv_spell_ids(&ids[0], ids.shape[0], words, text.shape[0], NULL)
    check_status(FV_OK if size >= 0 else FV_BAD_INDEX)
    spelt = np.empty(size + FV_SPELL_SLACK, np.uint8)
    cdef uint8_t[::1] out = spelt
    with nogil:
        fv_spell_ids(&ids[0], ids.shape[0], words, text.shape[0], &out[0])
    return spelt[:size]
