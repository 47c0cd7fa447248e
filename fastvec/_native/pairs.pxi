# Counting pairs of words, and joining those that are phrases.

cdef extern from "text/pair_count.h" nogil:
    enum:
        FV_PAIR_PARTS
    ctypedef struct fv_token:
        const uint8_t *start
        int64_t length
    ctypedef struct fv_word_role:
        pass
    ctypedef struct fv_pair_alphabet:
        fv_words words
        const fv_word_role *roles
        fv_token delimiter
        uint8_t delimiter_part
    fv_status fv_encode_tokens(fv_word_table *, const fv_token *, int, const uint8_t *, bint,
                               int32_t *)
    fv_status fv_sort_pairs(const fv_pair_alphabet *, const int32_t *, int64_t, int64_t,
                            int64_t *, int32_t *)
    fv_status fv_count_pairs(fv_word_table *, const fv_pair_alphabet *, const int32_t *, int64_t)
    fv_status fv_add_counts(fv_word_table *, fv_words, const int64_t *, const int64_t *, int64_t)

cdef extern from "text/pair_join.h" nogil:
    ctypedef struct fv_text_layout:
        fv_token delimiter
        bint indents, is_line_begun
    void fv_link_phrases(fv_word_table *, int32_t, const int32_t *, int64_t, uint8_t *)
    int64_t fv_write_linked(fv_words, const int32_t *, const uint8_t *, int64_t, fv_text_layout,
                            uint8_t *)


PAIR_PARTS = FV_PAIR_PARTS


cdef fv_token token_of(bytes text):
    cdef fv_token token
    token.start, token.length = <const uint8_t *><const char *>text, len(text)
    return token


def find_word(WordTable table not None, bytes word not None):
    cdef fv_token token = token_of(word)
    cdef int32_t found
    fv_encode_tokens(&table.table, &token, 1, token.start + token.length, False, &found)
    return found


def add_counts(WordTable table not None, const uint8_t[::1] text, const int64_t[::1] starts,
               const int64_t[::1] counts, const int64_t[::1] chosen):
    if starts.shape[0] != counts.shape[0] + 1 or not 0 <= starts[counts.shape[0]] <= text.shape[0]:
        raise ValueError("each word needs one count")
    cdef fv_words words = fv_words(<uint8_t *>&text[0], <int64_t *>&starts[0], counts.shape[0])
    cdef fv_status status
    with nogil:
        status = fv_add_counts(&table.table, words, &counts[0], &chosen[0], chosen.shape[0])
    check_status(status)


cdef class PairCounter:
    """Sorts and counts pairs of the ids in `words`, which must not grow meanwhile.

    `roles` has a row for each word: its part, and whether it is a connector.
    """

    cdef fv_pair_alphabet alphabet
    cdef tuple memory

    def __cinit__(self, WordTable words not None, const uint8_t[:, ::1] roles,
                  bytes delimiter not None, uint8_t delimiter_part):
        if roles.shape[0] != len(words) or roles.shape[1] != 2:
            raise ValueError("each word needs one role")
        self.memory = (words, roles, delimiter)
        self.alphabet.words = words.table.words
        self.alphabet.roles = <const fv_word_role *>&roles[0, 0]
        self.alphabet.delimiter, self.alphabet.delimiter_part = token_of(delimiter), delimiter_part

    def sort(self, const int32_t[::1] ids, int64_t starts_before):
        bounds = np.zeros(FV_PAIR_PARTS + 1, np.int64)
        cdef int64_t[::1] cursors = bounds[1:]
        cdef fv_status status
        with nogil:
            status = fv_sort_pairs(
                &self.alphabet, &ids[0], ids.shape[0], starts_before, &cursors[0], NULL)
        check_status(status)
        bounds = bounds.cumsum()
        cursors = bounds.copy()
        records = np.empty(bounds[FV_PAIR_PARTS], np.int32)
        cdef int32_t[::1] out = records
        with nogil:
            fv_sort_pairs(
                &self.alphabet, &ids[0], ids.shape[0], starts_before, &cursors[0], &out[0])
        return records, bounds

    def count(self, WordTable table not None, const int32_t[::1] records,
              const int64_t[:, :] spans):
        cdef fv_status status = FV_OK if spans.shape[1] == 2 else FV_BAD_INDEX
        cdef Py_ssize_t i = 0
        with nogil:
            while i < spans.shape[0] and status == FV_OK:
                if 0 <= spans[i, 0] <= spans[i, 1] <= records.shape[0]:
                    status = fv_count_pairs(&table.table, &self.alphabet, &records[spans[i, 0]],
                                            spans[i, 1] - spans[i, 0])
                else:
                    status = FV_BAD_INDEX
                i += 1
        check_status(status)


cdef class PairJoiner:
    """Joins the runs of ids that are keys of `phrases`. Any number of threads may use it."""

    cdef WordTable phrases
    cdef dict word_ids
    cdef int32_t connector_count

    def __cinit__(self, WordTable phrases not None, dict word_ids not None,
                  int32_t connector_count):
        self.phrases = phrases
        self.word_ids = word_ids
        self.connector_count = connector_count

    def group(self, list tokens not None, merge):
        cdef tuple fixed = tuple(tokens)  # `merge` or a token's __hash__ might change the list.
        cdef Py_ssize_t size = len(fixed), first = 0, at
        cdef int32_t *ids = <int32_t *>resized(NULL, 5 * size + 1)
        cdef uint8_t *links = <uint8_t *>(ids + size)
        cdef list grouped = []
        cdef object unknown = FV_UNKNOWN
        try:
            for at in range(size):
                token = fixed[at]
                if not isinstance(token, str):
                    raise TypeError(f"phrases are made of str tokens, not {token!r:.60}")
                ids[at] = self.word_ids.get(token, unknown)
            fv_link_phrases(&self.phrases.table, self.connector_count, ids, size, links)
            for at in range(1, size + 1):
                if at == size or not links[at]:
                    grouped.append(fixed[first] if at == first + 1 else merge(fixed[first:at]))
                    first = at
        finally:
            PyMem_Free(ids)
        return grouped

    def join_text(self, bytes text not None, WordTable words not None, bytes delimiter not None,
                  *, bint indents, bint is_line_begun):
        cdef WordTable own = WordTable()
        cdef const int32_t[::1] own_ids = own.encode_text(text)
        cdef int64_t size = own_ids.shape[0]
        ids = np.array(own_ids, np.int32)
        renumber(ids, words.encode_words(*own.words(), add=False))
        cdef const int32_t[::1] known_ids = ids
        cdef uint8_t[::1] links = np.empty(size + 1, np.uint8)
        joined = np.empty(len(text) + size * (len(delimiter) + 1), np.uint8)
        cdef uint8_t[::1] out = joined
        cdef fv_text_layout layout
        layout.delimiter = token_of(delimiter)
        layout.indents, layout.is_line_begun = indents, is_line_begun
        with nogil:
            fv_link_phrases(
                &self.phrases.table, self.connector_count, &known_ids[0], size, &links[0])
            size = fv_write_linked(own.table.words, &own_ids[0], &links[0], size, layout, &out[0])
        return joined[:size], own
