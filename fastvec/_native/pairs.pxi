# Counting pairs of words, and joining those that are phrases.

cdef extern from "text/pair_count.h" nogil:
    enum:
        FV_PAIR_PARTS
    ctypedef struct fv_token:
        const uint8_t *start
        int64_t length
    ctypedef struct fv_pair_alphabet:
        fv_words words
        int32_t connector_count
        fv_token delimiter
        const uint8_t *parts
        uint8_t delimiter_part
    fv_status fv_encode_tokens(fv_word_table *, const fv_token *, int, const uint8_t *, bint,
                               int32_t *)
    fv_status fv_count_unsorted(fv_word_table *, const fv_pair_alphabet *, const int32_t *, int64_t)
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
    token.start = text
    token.length = len(text)
    return token


def counts_of(WordTable table not None, list keys not None, spell):
    """How often each key was added. `spell` is as for a WordPacker."""
    cdef WordPacker packer = WordPacker(spell)
    packer.add_all(keys)
    cdef int64_t size = packer.words.size, i
    packer.end_line()
    packer.words.size = size
    cdef int32_t *ids = <int32_t *>resized(NULL, 4 * size)
    try:
        check_status(fv_encode_words(&table.table, packer.words, packer.text_size, False, ids))
        return [table.table.counts[ids[i]] if ids[i] >= 0 else 0 for i in range(size)]
    finally:
        PyMem_Free(ids)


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
    """Counts pairs of the ids in `words`, which must not grow during a call.

    The first `connector_count` words are connectors.
    """

    cdef WordTable words
    cdef int32_t connector_count
    cdef bytes delimiter

    def __cinit__(self, WordTable words not None, uint32_t connector_count,
                  bytes delimiter not None):
        check_status(FV_OK if connector_count <= len(words) else FV_BAD_INDEX)
        self.words, self.connector_count, self.delimiter = words, connector_count, delimiter

    cdef fv_pair_alphabet alphabet(self):
        cdef fv_pair_alphabet alphabet
        alphabet.words, alphabet.connector_count = self.words.table.words, self.connector_count
        alphabet.delimiter = token_of(self.delimiter)
        alphabet.parts, alphabet.delimiter_part = NULL, 0
        return alphabet

    def count_unsorted(self, WordTable table not None, const int32_t[::1] ids):
        cdef fv_pair_alphabet alphabet = self.alphabet()
        cdef fv_status status
        with nogil:
            status = fv_count_unsorted(&table.table, &alphabet, &ids[0], ids.shape[0])
        check_status(status)

    def sort(self, const int32_t[::1] ids, int64_t starts_before, const uint8_t[::1] word_parts,
             uint8_t delimiter_part):
        if word_parts.shape[0] != len(self.words):
            raise ValueError("each word needs one part")
        cdef fv_pair_alphabet alphabet = self.alphabet()
        alphabet.parts, alphabet.delimiter_part = &word_parts[0], delimiter_part
        bounds = np.zeros(FV_PAIR_PARTS + 1, np.int64)
        cdef int64_t[::1] cursors = bounds[1:]
        cdef fv_status status
        with nogil:
            status = fv_sort_pairs(
                &alphabet, &ids[0], ids.shape[0], starts_before, &cursors[0], NULL)
        check_status(status)
        bounds = bounds.cumsum()
        cursors = bounds.copy()
        records = np.empty(bounds[FV_PAIR_PARTS], np.int32)
        cdef int32_t[::1] out = records
        with nogil:
            fv_sort_pairs(&alphabet, &ids[0], ids.shape[0], starts_before, &cursors[0], &out[0])
        return records, bounds

    def count(self, WordTable table not None, const int32_t[::1] records,
              const int64_t[:, :] spans):
        cdef fv_status status = FV_OK if spans.shape[1] == 2 else FV_BAD_INDEX
        cdef fv_pair_alphabet alphabet = self.alphabet()
        cdef Py_ssize_t i = 0
        with nogil:
            while i < spans.shape[0] and status == FV_OK:
                if 0 <= spans[i, 0] <= spans[i, 1] <= records.shape[0]:
                    status = fv_count_pairs(&table.table, &alphabet, &records[spans[i, 0]],
                                            spans[i, 1] - spans[i, 0])
                else:
                    status = FV_BAD_INDEX
                i += 1
        check_status(status)


cdef class PairJoiner:
    """Joins the runs of tokens in `readings`. Any number of threads may use it."""

    cdef WordTable phrases
    cdef readonly dict word_ids
    cdef int32_t connector_count
    cdef object join_words

    def __cinit__(self, readings, connectors, delimiter):
        self.phrases, self.join_words = WordTable(), delimiter.join
        self.word_ids = {word: number for number, word in enumerate(connectors)}
        self.connector_count = len(self.word_ids)
        for reading in readings:
            self.admit(reading)

    cdef admit(self, tuple reading):
        cdef int32_t *ids = <int32_t *>resized(NULL, 4 * len(reading))
        cdef fv_token key = fv_token(<const uint8_t *>ids, 4 * len(reading))
        cdef int32_t found
        cdef Py_ssize_t at
        try:
            for at in range(len(reading)):
                ids[at] = self.word_ids.setdefault(reading[at], len(self.word_ids))
            check_status(fv_encode_tokens(
                &self.phrases.table, &key, 1, key.start + key.length, True, &found))
        finally:
            PyMem_Free(ids)

    def join(self, list tokens not None):
        return self.group(tokens, self.join_words)

    cpdef list group(self, list tokens, merge):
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
