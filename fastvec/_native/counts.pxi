# Counting co-occurrence, and adding counts up.

cdef extern from "counts/windows.h" nogil:
    enum:
        FV_STRIPS, FV_SPARE_SUMS
    ctypedef struct fv_strip:
        const int64_t *starts
        const int32_t *columns
        const float *values
        int64_t size
    ctypedef struct fv_row_sums:
        int32_t *columns
        float *values
        int64_t size
    ctypedef struct fv_thinned_text:
        const int32_t *ids
        int64_t size
        const uint32_t *keep_up_to
        int64_t words
        uint64_t seed
    ctypedef struct fv_segment:
        const int32_t *kept
        int64_t size
        int32_t *places
        const double *weights
        int64_t window
    fv_status fv_row_sums_init(fv_row_sums *, int64_t)
    void fv_row_sums_free(fv_row_sums *)
    fv_status fv_add_strips(const fv_strip *, int64_t, int64_t, fv_row_sums *, int64_t *)
    int64_t fv_context_edge(const fv_thinned_text *, int64_t, int64_t, int64_t)
    int64_t fv_keep_survivors(const fv_thinned_text *, int64_t, int64_t, int32_t *)
    void fv_index_segment(fv_segment *, int64_t, int64_t)
    fv_status fv_count_strip(const fv_segment *, int, int64_t, bint, bint, fv_row_sums *, int64_t *)

cdef extern from "counts/cells.h" nogil:
    ctypedef struct fv_margins:
        int64_t height, width
        double *row_sums
        double *column_sums
        int64_t *column_cells
        float largest
        int64_t bad_row, bad_cell
    ctypedef struct fv_cells:
        const int32_t *groups
        const int32_t *indexes
        const float *values
        int64_t count
    fv_status fv_add_margins(const fv_strip *, int, int64_t, fv_margins *)
    fv_status fv_count_groups(const int32_t *, int64_t, int64_t *, int64_t)
    fv_status fv_deal_cells(fv_cells, int64_t *, int64_t, int32_t *, float *, int64_t)


STRIPS = FV_STRIPS


def strip_rows(int64_t words):
    """The rows in each strip. An odd number keeps their first rows in different cache sets."""
    return (words + FV_STRIPS - 1) // FV_STRIPS | 1


cdef fv_strip as_strip(
    const int64_t[::1] starts, const int32_t[::1] columns, const float[::1] values, int64_t rows
) except *:
    require(starts.shape[0] == rows + 1, "one start a row")
    require(columns.shape[0] == values.shape[0], "one value a column")
    return fv_strip(&starts[0], &columns[0], &values[0], columns.shape[0])


cdef class RowSums:
    cdef fv_row_sums sums
    cdef int64_t[::1] lengths

    def __cinit__(self, int64_t words):
        require(0 < words < 2**31 - FV_STRIPS, "the number of words is out of range")
        self.lengths = np.empty(strip_rows(words), np.int64)
        check_status(fv_row_sums_init(&self.sums, words))

    def __dealloc__(self):
        fv_row_sums_free(&self.sums)

    cdef strip(self):
        cdef int64_t row
        starts = np.zeros(self.lengths.shape[0] + 1, np.int64)
        cdef int64_t[::1] edges = starts
        for row in range(self.lengths.shape[0]):
            edges[row + 1] = edges[row] + self.lengths[row]
        columns = copy_of(self.sums.columns, self.sums.size, np.int32)
        return starts, columns, copy_of(self.sums.values, self.sums.size, np.float32)


def add_strips(list strips, int64_t words):
    cdef RowSums total = RowSums(words)
    cdef int64_t rows = total.lengths.shape[0], count = len(strips), i
    cdef uint8_t[::1] memory = np.empty(max(count, 1) * sizeof(fv_strip), np.uint8)
    cdef fv_strip *parts = <fv_strip *>&memory[0]
    for i in range(count):
        starts, columns, values = strips[i]
        parts[i] = as_strip(starts, columns, values, rows)
    cdef fv_status status
    with nogil:
        status = fv_add_strips(parts, count, rows, &total.sums, &total.lengths[0])
    check_status(status)
    return total.strip()


def add_margins(const int64_t[::1] starts not None, const int32_t[::1] columns not None,
                const float[::1] values not None, int number, double[::1] row_sums not None,
                double[::1] column_sums not None, int64_t[::1] column_cells not None):
    """Add a strip to its triangle's margins, and return its largest value."""
    cdef int64_t height = row_sums.shape[0], width = column_sums.shape[0]
    require(0 <= number < FV_STRIPS, "there is no such strip")
    require(column_cells.shape[0] == width, "one number of cells a column")
    cdef int64_t rows = strip_rows(max(height, width))
    cdef fv_strip strip = as_strip(starts, columns, values, rows)
    cdef fv_margins margins = fv_margins(
        height, width, &row_sums[0], &column_sums[0], &column_cells[0], 0, 0, 0
    )
    cdef fv_status status
    with nogil:
        status = fv_add_margins(&strip, number, rows, &margins)
    cdef int64_t at = margins.bad_cell
    if status != FV_OK and at >= 0:
        raise ValueError(f"row {margins.bad_row}, column {columns[at]} holds {values[at]}")
    check_status(status)
    return margins.largest


def count_groups(const int32_t[::1] groups not None, int64_t[::1] sizes not None):
    cdef fv_status status
    with nogil:
        status = fv_count_groups(&groups[0], groups.shape[0], &sizes[0], sizes.shape[0])
    check_status(status)


def deal_cells(const int32_t[::1] groups not None, const int32_t[::1] indexes not None,
               const float[::1] values not None, int64_t[::1] places not None,
               int32_t[::1] dealt_indexes not None, float[::1] dealt_values not None):
    """Put each cell at its group's place, which then moves on."""
    require(groups.shape[0] == indexes.shape[0] == values.shape[0], "one group and index a value")
    require(dealt_indexes.shape[0] == dealt_values.shape[0], "one index a value")
    cdef fv_cells cells = fv_cells(&groups[0], &indexes[0], &values[0], values.shape[0])
    cdef fv_status status
    with nogil:
        status = fv_deal_cells(cells, &places[0], places.shape[0], &dealt_indexes[0],
                               &dealt_values[0], dealt_values.shape[0])
    check_status(status)


cdef class Segment:
    """The windows around ids[begin:end]. Any number of threads may call `count_strip` at once."""

    cdef fv_segment segment
    cdef int64_t words
    cdef int32_t[::1] kept, places
    cdef double[::1] weights

    def __cinit__(self, const int32_t[::1] ids not None, int64_t begin, int64_t end, *,
                  const uint32_t[::1] keep_up_to not None, uint64_t seed, int64_t window, weigh):
        self.words = keep_up_to.shape[0]
        require(0 <= begin <= end <= ids.shape[0], "the segment is out of range")
        require(self.words > 0 and window > 0, "counting needs a word and a window")
        cdef fv_thinned_text text = fv_thinned_text(
            &ids[0], ids.shape[0], &keep_up_to[0], self.words, seed
        )
        cdef int64_t first, last, size = 1, own_begin, own_end
        with nogil:
            first = fv_context_edge(&text, begin - 1, -1, window) + 1
            last = fv_context_edge(&text, end, 1, window)
        require(last - first < 2**31 - 2, "a window spans over 2 billion tokens; lower window")
        self.kept = np.empty(last - first + 2, np.int32)
        self.places = np.empty(end - begin + 1, np.int32)
        self.weights = np.array(weigh(np.arange(1, min(window, last - first + 1) + 1)), np.float64)
        require(0 < self.weights.shape[0] and np.min(self.weights) > 0, "weights must be positive")
        with nogil:
            self.kept[0] = FV_LINE_END
            size += fv_keep_survivors(&text, first, begin, &self.kept[size])
            own_begin = size
            size += fv_keep_survivors(&text, begin, end, &self.kept[size])
            own_end = size
            size += fv_keep_survivors(&text, end, last, &self.kept[size])
            self.kept[size] = FV_LINE_END
            self.segment.kept, self.segment.size = &self.kept[0], size
            self.segment.places = &self.places[0]
            self.segment.weights, self.segment.window = &self.weights[0], self.weights.shape[0]
            fv_index_segment(&self.segment, own_begin, own_end)

    def count_strip(self, int strip, bint before, bint after):
        require(0 <= strip < FV_STRIPS, "there is no such strip")
        cdef RowSums total = RowSums(self.words)
        cdef fv_status status
        with nogil:
            status = fv_count_strip(&self.segment, strip, total.lengths.shape[0], before, after,
                                    &total.sums, &total.lengths[0])
        check_status(status)
        return total.strip()
