# The rows of vector files: csrc/formats.

import numpy as np


cdef extern from "formats/vector_rows.h" nogil:
    ctypedef struct FvParsedRows:
        int64_t capacity, dimensions
        float *values
        int64_t *key_spans
        int64_t count, used

    ctypedef enum FvRowStyle:
        FV_ROW_BINARY, FV_ROW_BINARY_LINE, FV_ROW_SHORTEST, FV_ROW_FIXED, FV_ROW_TABBED

    void fv_parse_text_rows(const char *, int64_t, bint, FvParsedRows *)
    void fv_parse_binary_rows(const char *, int64_t, FvParsedRows *)
    int64_t fv_row_bytes(FvRowStyle, int64_t)
    int64_t fv_print_rows(
        const char *, int64_t, const float *, int64_t, int64_t, FvRowStyle, char *
    )


def parse_vector_rows(bytes block not None, int64_t dimensions, bint binary, bint tab_ends_key):
    if not 0 < dimensions < 1 << 40:
        raise ValueError(f"a row cannot have {dimensions} values")
    cdef const char *data = block
    cdef int64_t size = len(block)
    cdef FvParsedRows rows
    rows.dimensions = dimensions
    # One more than can fit, since a malformed row is written before it is found out.
    rows.capacity = size // (dimensions * (4 if binary else 2)) + 1
    table = np.empty((rows.capacity, dimensions), np.float32)
    cdef float[:, ::1] values = table
    cdef int64_t[:, ::1] spans = np.empty((rows.capacity, 2), np.int64)
    rows.values = &values[0, 0]
    rows.key_spans = &spans[0, 0]
    with nogil:
        if binary:
            fv_parse_binary_rows(data, size, &rows)
        else:
            fv_parse_text_rows(data, size, tab_ends_key, &rows)
    cdef int64_t row
    keys = [data[spans[row, 0]:spans[row, 1]] for row in range(rows.count)]
    return keys, table[:rows.count], rows.used


def print_vector_rows(bytes keys not None, const float[:, ::1] values not None, str style):
    cdef FvRowStyle row_style = {
        "binary": FV_ROW_BINARY,
        "binary_line": FV_ROW_BINARY_LINE,
        "shortest": FV_ROW_SHORTEST,
        "fixed": FV_ROW_FIXED,
        "tabbed": FV_ROW_TABBED,
    }[style]
    cdef int64_t rows = values.shape[0], dimensions = values.shape[1], keys_size = len(keys), size
    if rows == 0 or dimensions == 0 or keys.count(b"\n") != rows:
        raise ValueError("expected some values, and one line of keys for each row of them")
    cdef const char *key_lines = keys
    buffer = np.empty(keys_size + rows * fv_row_bytes(row_style, dimensions), np.uint8)
    cdef uint8_t[::1] out = buffer
    with nogil:
        size = fv_print_rows(
            key_lines, keys_size, &values[0, 0], rows, dimensions, row_style, <char *>&out[0]
        )
    return buffer.data[:size]
