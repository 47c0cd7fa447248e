# The word2vec kernel, and what it is prepared from.

cdef extern from "isa/isa.h" nogil:
    enum:
        FV_LINE_FLOATS, FV_MOST_VARIANTS, FV_TRUE_WEIGHT
    ctypedef struct fv_noise_run:
        int32_t alias, first_word, words
    ctypedef struct fv_model:
        float *input_vectors
        float *output_vectors
        float *node_vectors
        int64_t words, dimensions, stride
        const float *input_scales
        const uint32_t *keep_up_to
        const fv_noise_run *noise
        int64_t thresholds, runs
        const int64_t *path_starts
        const uint32_t *path_steps
        const int32_t *typical_words
        float *input_loads
        float *output_loads
        float *node_loads
        int64_t window, negatives, hot_rows, merge_after, hot_copies
        bint skip_gram, shrink_windows, average_contexts, reuse_negatives, learn
        const int32_t *stop
    ctypedef struct fv_chunk:
        const int32_t *ids
        int64_t size, begin, end, position
        uint64_t seed
        double begin_rate, end_rate
    ctypedef struct fv_totals:
        double loss
        int64_t examples, predictions, tokens, trained
    ctypedef struct fv_kernel:
        pass
    ctypedef struct fv_variant:
        const char *name
        fv_kernel *kernel
    int fv_usable_variants(fv_variant *)
    fv_status fv_train_chunk(const fv_model *, const fv_chunk *, fv_kernel *, fv_totals *)

cdef extern from "kernels/curvature.h" nogil:
    enum:
        FV_DIRECTIONS, FV_TYPICAL_WORDS
    void fv_measure_curvature(const fv_model *, bint, float *)

cdef extern from "kernels/prepare.h" nogil:
    int64_t fv_find_noise_runs(const double *, int64_t, fv_noise_run *)
    void fv_link_noise_runs(const double *, fv_noise_run *, int64_t, double *, int32_t *)
    void fv_build_huffman_tree(int64_t *, int64_t, uint32_t *)
    int64_t fv_tree_path(const uint32_t *, int64_t, int64_t, uint32_t *)
    void fv_change_stride(float *, int64_t, int64_t, int64_t, int64_t)


LINE_FLOATS, DIRECTIONS, TYPICAL_WORDS = FV_LINE_FLOATS, FV_DIRECTIONS, FV_TYPICAL_WORDS
TRUE_WEIGHT = FV_TRUE_WEIGHT


def usable_isas():
    cdef fv_variant variants[FV_MOST_VARIANTS]
    return [variants[i].name.decode() for i in range(fv_usable_variants(variants))]


cdef fv_variant variant_named(str isa) except *:
    cdef fv_variant variants[FV_MOST_VARIANTS]
    fv_usable_variants(variants)
    return variants[<int>usable_isas().index(isa)]


cdef int require(bint condition, str what) except -1:
    if not condition:
        raise ValueError(what)
    return 0


cdef bint lie_within(values, int64_t most) except -1:
    # Not one chained comparison: Cython frees its result twice if Ctrl-C strikes a later operand.
    return np.min(values) >= 0 and np.max(values) <= most


def alias_table(const double[::1] weights not None):
    cdef int64_t words = weights.shape[0]
    cdef double total = np.sum(weights)
    require(0 < words < 2**31 and 0 < total < float("inf") and np.min(weights) >= 0,
            "weights must be finite, not negative, and not all 0")
    cdef int64_t count = fv_find_noise_runs(&weights[0], words, NULL)
    table = np.empty((count, 4), np.uint32)
    cdef uint32_t[:, ::1] out = table
    cdef fv_noise_run *runs = <fv_noise_run *>&out[0, 0]
    cdef double[::1] shares = np.empty(count)
    cdef int32_t[::1] order = np.empty(count, np.int32)
    with nogil:
        fv_find_noise_runs(&weights[0], words, runs)
        fv_link_noise_runs(&weights[0], runs, count, &shares[0], &order[0])
    return table


cdef int set_noise(fv_model *model, const uint32_t[:, ::1] noise, int64_t words) except -1:
    require(noise is not None and 0 < noise.shape[0] <= words and noise.shape[1] == 4,
            "negatives need an alias table")
    model.noise, model.runs = <const fv_noise_run *>&noise[0, 0], noise.shape[0]
    cdef const fv_noise_run *run
    for run in model.noise[:model.runs]:
        require(0 <= run.alias < model.runs, "an alias is not a run")
        require(run.first_word >= 0 and 0 < run.words <= words - run.first_word,
                "a run reaches outside the words")
    return 0


cdef int64_t thresholds_that_differ(const uint32_t[::1] keep_up_to):
    """Few words are common enough to be subsampled, and looking up only those stays in cache."""
    cdef int64_t count = keep_up_to.shape[0]
    while count > 1 and keep_up_to[count - 2] == keep_up_to[count - 1]:
        count -= 1
    return count


def huffman_paths(const int64_t[::1] counts):
    cdef int64_t words = counts.shape[0], word
    require(words > 0, "a tree needs a word")
    order = np.argsort(counts, kind="stable")
    cdef int64_t[::1] leaf_of = np.argsort(order).astype(np.int64)
    cdef int64_t[::1] weights = np.resize(np.asarray(counts)[order], 2 * words - 1)
    cdef uint32_t[::1] links = np.empty(2 * words - 1, np.uint32)
    cdef int64_t[::1] starts = np.zeros(words + 1, np.int64)
    with nogil:
        fv_build_huffman_tree(&weights[0], words, &links[0])
        for word in range(words):
            starts[word + 1] = starts[word] + fv_tree_path(&links[0], words, leaf_of[word], NULL)
    cdef uint32_t[::1] steps = np.empty(starts[words], np.uint32)
    with nogil:
        for word in range(words):
            fv_tree_path(&links[0], words, leaf_of[word], &steps[starts[word]])
    return np.array(starts), np.array(steps)


def change_stride(float[::1] memory, int64_t rows, int64_t dimensions, int64_t old, int64_t new):
    require(rows >= 0 and 0 < dimensions <= min(old, new), "rows must fit their stride")
    require(rows <= memory.shape[0] // max(old, new), "the rows must fit the memory")
    with nogil:
        fv_change_stride(&memory[0], rows, dimensions, old, new)


cdef float *loads_of(float[::1] loads, int64_t words) except? NULL:
    if loads is None:
        return NULL
    require(loads.shape[0] == words, "one load a row")
    return &loads[0]


cdef class Word2VecKernel:
    """Trains chunks of ids on padded tables. Any number of threads may call `train` at once."""

    cdef fv_model model
    cdef fv_variant variant
    cdef int32_t stopped
    cdef list borrowed  # Views that keep the arrays alive and their size fixed.

    def __cinit__(
        self, *, str isa, int64_t dimensions, float[:, ::1] inputs not None, float[:, ::1] outputs,
        float[:, ::1] nodes, const float[::1] input_scales, const uint32_t[::1] keep_up_to not None,
        const uint32_t[:, ::1] noise, const int64_t[::1] path_starts,
        const uint32_t[::1] path_steps, int64_t window, int64_t negatives, bint skip_gram,
        bint shrink_windows, bint average_contexts, bint reuse_negatives, bint learn,
        int64_t hot_rows, int64_t merge_after, int64_t hot_copies=1,
        const int32_t[::1] typical_words=None,
        float[::1] input_loads=None, float[::1] output_loads=None, float[::1] node_loads=None,
    ):
        cdef fv_model *model = &self.model
        cdef int64_t words = inputs.shape[0], stride = inputs.shape[1]
        require(0 < words < 2**31 and keep_up_to.shape[0] == words, "one threshold a word")
        require(0 < dimensions <= stride and stride % FV_LINE_FLOATS == 0, "rows must be padded")
        require(0 < window < 2**32 and 0 <= negatives < 2**31, "window or negatives out of range")
        require(hot_rows >= 0 and 0 < merge_after < 2**20, "hot rows out of range")
        if negatives:
            require(np.shape(outputs) == (words, stride), "one output row a word")
            set_noise(model, noise, words)
            model.output_vectors = &outputs[0, 0]
        if nodes is not None:
            require(np.shape(nodes) == (words, stride), "one node row a word")
            require(np.shape(path_starts) == (words + 1,), "one path a word")
            require(path_steps is not None, "paths need their steps")
            require(lie_within(path_starts, path_steps.shape[0]), "a path lies outside the steps")
            require(np.max(path_steps, initial=0) < 2 * words, "a path leaves the tree")
            model.node_vectors = &nodes[0, 0]
            model.path_starts, model.path_steps = &path_starts[0], &path_steps[0]
        if input_scales is not None:
            require(input_scales.shape[0] == words, "one scale a word")
            model.input_scales = &input_scales[0]
        require(hot_copies <= 2 or typical_words is not None, "damping needs typical words")
        if typical_words is not None:
            require(typical_words.shape[0] == FV_TYPICAL_WORDS, "the typical words are too few")
            require(lie_within(typical_words, words - 1), "not a word")
            model.typical_words = &typical_words[0]
        model.input_loads = loads_of(input_loads, words)
        model.output_loads = loads_of(output_loads, words)
        model.node_loads = loads_of(node_loads, words)
        model.input_vectors, model.keep_up_to = &inputs[0, 0], &keep_up_to[0]
        model.thresholds = thresholds_that_differ(keep_up_to)
        model.words, model.dimensions, model.stride = words, dimensions, stride
        model.window, model.negatives = window, negatives
        model.skip_gram, model.shrink_windows = skip_gram, shrink_windows
        model.average_contexts, model.learn = average_contexts, learn
        model.reuse_negatives = reuse_negatives
        model.hot_rows, model.merge_after, model.hot_copies = hot_rows, merge_after, hot_copies
        model.stop = &self.stopped
        self.variant = variant_named(isa)
        self.borrowed = [
            inputs, outputs, nodes, input_scales, keep_up_to, noise, path_starts, path_steps,
            typical_words, input_loads, output_loads, node_loads,
        ]

    def train(self, const int32_t[::1] ids not None, int64_t begin, int64_t end, int64_t position,
              uint64_t seed, double begin_rate, double end_rate):
        require(0 <= begin <= end <= ids.shape[0] and position >= 0, "the chunk is out of range")
        cdef fv_chunk chunk = fv_chunk(
            &ids[0], ids.shape[0], begin, end, position, seed, begin_rate, end_rate
        )
        cdef fv_totals totals
        cdef fv_status status
        with nogil:
            status = fv_train_chunk(&self.model, &chunk, self.variant.kernel, &totals)
        check_status(status)
        return totals.loss, totals.examples, totals.predictions, totals.tokens, totals.trained

    def curvature(self, bint of_outputs):
        require(self.model.typical_words != NULL, "the curvature needs typical words")
        curvature = np.empty((FV_DIRECTIONS + 1, self.model.stride), np.float32)
        cdef float[:, ::1] out = curvature
        with nogil:
            fv_measure_curvature(&self.model, of_outputs, &out[0, 0])
        return curvature

    def stop(self):
        self.stopped = 1
