# Copies Python tokens into the layout of fv_words: the only per-token work that holds the GIL.

from cpython.exc cimport PyErr_Clear
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.ref cimport PyObject
from libc.string cimport memcpy


cdef extern from "Python.h":
    const char *utf8_or_null "PyUnicode_AsUTF8AndSize"(object, Py_ssize_t *)
    PyObject *borrowed_item "PyList_GetItem"(object, Py_ssize_t)

cdef extern from "base.h":
    void FV_PREFETCH_READ(const void *)

cdef enum:
    # Starts a key that is not plain text. It is whitespace, so no token of a file holds it.
    LITERAL_BYTE = 0x1F
    TOKENS_AHEAD = 8

LITERAL_MARK = chr(LITERAL_BYTE)


cdef void *resized(void *memory, int64_t size) except NULL:
    memory = PyMem_Realloc(memory, size)
    if memory == NULL:
        raise MemoryError
    return memory


cdef class WordPacker:
    """Collects tokens. `spell` gives the bytes of any that is not plain text or a small int."""

    cdef fv_words words
    cdef int64_t text_size, text_capacity, word_capacity
    cdef object spell

    def __cinit__(self, spell):
        self.spell = spell

    def __dealloc__(self):
        PyMem_Free(self.words.text)
        PyMem_Free(self.words.starts)

    def __len__(self):
        return self.words.size

    cdef inline int start_entry(self) except -1:
        if self.words.size == self.word_capacity:
            self.words.starts = <int64_t *>resized(self.words.starts, 16 * (self.words.size + 64))
            self.word_capacity = 2 * (self.words.size + 64)
        self.words.starts[self.words.size] = self.text_size
        self.words.size += 1
        return 0

    cdef inline int add_bytes(self, const char *word, int64_t length) except -1:
        cdef int64_t end = self.text_size + length + 1
        if end > self.text_capacity:
            self.words.text = <uint8_t *>resized(self.words.text, 2 * end)
            self.text_capacity = 2 * end
        self.start_entry()
        memcpy(self.words.text + self.text_size, word, length)
        self.words.text[end - 1] = c' '
        self.text_size = end
        return 0

    cdef inline int add_integer(self, int64_t value) except -1:
        cdef char spelling[24]
        cdef int first = 24
        cdef uint64_t rest = 0 - <uint64_t>value if value < 0 else <uint64_t>value
        while rest or first == 24:
            first -= 1
            spelling[first] = c'0' + rest % 10
            rest //= 10
        if value < 0:
            first -= 1
            spelling[first] = c'-'
        spelling[first - 1] = LITERAL_BYTE
        return self.add_bytes(spelling + first - 1, 25 - first)

    cdef inline int add_token(self, token) except -1:
        cdef const char *text
        cdef Py_ssize_t length
        cdef int overflow
        cdef int64_t value
        if isinstance(token, str):
            text = utf8_or_null(token, &length)
            if text == NULL:  # It holds a surrogate.
                PyErr_Clear()
            elif text[0] != LITERAL_BYTE:
                return self.add_bytes(text, length)
        elif type(token) is int:
            value = PyLong_AsLongLongAndOverflow(token, &overflow)
            if not overflow:
                return self.add_integer(value)
        cdef bytes spelling = self.spell(token)
        return self.add_bytes(spelling, len(spelling))

    def add_tokens(self, list tokens not None, bint end_line):
        cdef Py_ssize_t i = 0
        while i < len(tokens):
            if i + TOKENS_AHEAD < len(tokens):
                FV_PREFETCH_READ(borrowed_item(tokens, i + TOKENS_AHEAD))
            self.add_token(tokens[i])
            i += 1
        if end_line:
            self.start_entry()

    def add_integer_lines(self, const int64_t[:, ::1] lines):
        cdef Py_ssize_t line, i
        for line in range(lines.shape[0]):
            for i in range(lines.shape[1]):
                self.add_integer(lines[line, i])
            self.start_entry()

    def take(self):
        self.start_entry()
        taken = (
            copy_of(self.words.text, self.text_size, np.uint8),
            copy_of(self.words.starts, self.words.size, np.int64),
        )
        self.words.size = self.text_size = 0
        return taken
