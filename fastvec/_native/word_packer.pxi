# Copies Python tokens into the layout of fv_words: the only per-token work that holds the GIL.
# It reads strings in place, which the limited API cannot. That API would also leave a UTF-8 copy
# attached to each of the user's strings that is not ASCII.

from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.number cimport PyNumber_Index
from cpython.ref cimport PyObject
from libc.string cimport memcpy


cdef extern from "Python.h":
    bint PY_LITTLE_ENDIAN
    bint is_str "PyUnicode_Check"(PyObject *)
    bint is_compact_ascii "PyUnicode_IS_COMPACT_ASCII"(PyObject *)
    Py_ssize_t compact_length "PyUnicode_GET_LENGTH"(PyObject *)
    Py_ssize_t str_length "PyUnicode_GetLength"(PyObject *) except -1
    void *str_data "PyUnicode_DATA"(PyObject *)
    int str_kind "PyUnicode_KIND"(PyObject *)
    uint32_t code_at "PyUnicode_READ"(int, void *, Py_ssize_t)
    Py_ssize_t item_count "PySequence_Fast_GET_SIZE"(object)
    PyObject **items_of "PySequence_Fast_ITEMS"(object)

cdef extern from "base.h":
    void FV_PREFETCH_READ(const void *)

cdef enum:
    # Starts a key that is not plain text. It is whitespace, so no token of a file holds it.
    LITERAL_BYTE = 0x1F
    TOKENS_AHEAD = 16
    SHORT_TOKEN = 16
    INTEGER_BYTES = 21  # The mark, a sign and 19 digits.

LITERAL_MARK = chr(LITERAL_BYTE)
cdef object numpy_integer = np.integer


cdef void *resized(void *memory, int64_t size) except NULL:
    memory = PyMem_Realloc(memory, size)
    if memory == NULL:
        raise MemoryError
    return memory


cdef inline void copy_short(uint8_t *out, const uint8_t *letters, int64_t length) noexcept:
    """Copy 1 to 16 letters with no branch. A load may start in the string's header, before them."""
    cdef int64_t head = min(length, 8)
    cdef uint64_t first, last
    memcpy(&first, letters + head - 8, 8)
    memcpy(&last, letters + length - 8, 8)
    first >>= 64 - 8 * head
    last >>= 64 - 8 * head
    memcpy(out, &first, 8)
    memcpy(out + length - head, &last, 8)


cdef int64_t write_utf8(uint8_t *out, PyObject *text, Py_ssize_t length) noexcept:
    """Return the number of bytes, or -1 if the text holds a surrogate."""
    cdef void *data = str_data(text)
    cdef int kind = str_kind(text), extra
    cdef int64_t size = 0
    cdef uint32_t code
    cdef Py_ssize_t i
    for i in range(length):
        code = code_at(kind, data, i)
        if code < 0x80:
            out[size] = code
            size += 1
            continue
        if 0xD800 <= code < 0xE000:
            return -1
        extra = 1 + (code >= 0x800) + (code >= 0x10000)
        out[size] = (0xFF80 >> extra | code >> 6 * extra) & 0xFF
        size += 1
        while extra:
            extra -= 1
            out[size] = 0x80 | (code >> 6 * extra & 0x3F)
            size += 1
    return size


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

    cdef int grow(self, int64_t length) except -1:
        cdef int64_t text_capacity = max(2 * (self.text_size + length) + 1024, self.text_capacity)
        cdef int64_t word_capacity = max(2 * self.words.size + 128, self.word_capacity)
        self.words.text = <uint8_t *>resized(self.words.text, text_capacity)
        self.text_capacity = text_capacity
        self.words.starts = <int64_t *>resized(self.words.starts, 8 * word_capacity)
        self.word_capacity = word_capacity
        return 0

    cdef inline uint8_t *room_for(self, int64_t length) except NULL:
        """Where to write the next entry, of at most `length` bytes."""
        if self.text_size + length >= self.text_capacity or self.words.size == self.word_capacity:
            self.grow(length)
        return self.words.text + self.text_size

    cdef inline int end_word(self, int64_t length) noexcept:
        cdef int64_t start = self.text_size
        self.words.starts[self.words.size] = start
        self.words.size += 1
        self.text_size = start + length + 1
        self.words.text[start + length] = c' '
        return 0

    cdef inline int end_line(self) except -1:
        self.room_for(0)
        self.words.starts[self.words.size] = self.text_size
        self.words.size += 1
        return 0

    cdef inline int add_integer(self, int64_t value) except -1:
        cdef uint8_t *out = self.room_for(INTEGER_BYTES)
        cdef uint64_t rest = 0 - <uint64_t>value if value < 0 else <uint64_t>value
        cdef uint64_t power = 10
        cdef int length = 2 + (value < 0), at
        while power <= rest:
            power *= 10
            length += 1
        out[0] = LITERAL_BYTE
        out[1] = c'-'
        for at in range(length - 1, value < 0, -1):
            out[at] = c'0' + rest % 10
            rest //= 10
        return self.end_word(length)

    cdef int add_other(self, token) except -1:
        cdef int overflow
        cdef int64_t length, value
        cdef uint8_t *out
        if isinstance(token, str):
            length = str_length(<PyObject *>token)
            out = self.room_for(4 * length)
            length = write_utf8(out, <PyObject *>token, length)
            if length == 0 or (length > 0 and out[0] != LITERAL_BYTE):
                return self.end_word(length)
        elif type(token) is int or isinstance(token, numpy_integer):
            value = PyLong_AsLongLongAndOverflow(PyNumber_Index(token), &overflow)
            if not overflow:
                return self.add_integer(value)
        cdef bytes spelling = self.spell(token)
        memcpy(self.room_for(len(spelling)), <const char *>spelling, len(spelling))
        return self.end_word(len(spelling))

    cdef int add_all(self, tokens) except -1:
        """`tokens` is a list or a tuple. Items are borrowed, so their memory is only read."""
        cdef Py_ssize_t i = 0, length
        cdef PyObject *token
        cdef const uint8_t *letters
        while i < item_count(tokens):  # `spell` might change a list.
            if i + TOKENS_AHEAD < item_count(tokens):
                FV_PREFETCH_READ(<char *>items_of(tokens)[i + TOKENS_AHEAD] + 32)
            token = items_of(tokens)[i]
            i += 1
            if PY_LITTLE_ENDIAN and is_str(token) and is_compact_ascii(token):
                length, letters = compact_length(token), <const uint8_t *>str_data(token)
                if 0 < length <= SHORT_TOKEN and letters[0] != LITERAL_BYTE:
                    copy_short(self.room_for(SHORT_TOKEN), letters, length)
                    self.end_word(length)
                    continue
            owned = <object>token  # Python code may run from here on.
            self.add_other(owned)
        return 0

    def add_tokens(self, list tokens not None):
        self.add_all(tokens)

    def add_sentences(self, sentences, int64_t full_size, as_tokens):
        """Take lines from an iterator until there are `full_size` entries. Return how many."""
        cdef int64_t lines = 0
        while self.words.size < full_size:
            sentence = next(sentences, self)
            if sentence is self:
                break
            if type(sentence) is not list and type(sentence) is not tuple:
                sentence = <list?>as_tokens(sentence)
            self.add_all(sentence)
            self.end_line()
            lines += 1
        return lines

    def add_integer_lines(self, const int64_t[:, ::1] lines):
        cdef Py_ssize_t line, i
        for line in range(lines.shape[0]):
            for i in range(lines.shape[1]):
                self.add_integer(lines[line, i])
            self.end_line()

    def take(self):
        self.end_line()
        taken = (
            copy_of(self.words.text, self.text_size, np.uint8),
            copy_of(self.words.starts, self.words.size, np.int64),
        )
        self.words.size = self.text_size = 0
        return taken
