/* The logistic loss and its gradient, on whole vectors. Included by each file in isa/. */

/* A tile's scores are stored eight to an input: six outputs and two lanes of padding. */
enum { SCORE_ROW = 8 };

/* Sums of products for two inputs. Those that stay at zero cost nothing. */
typedef struct {
    vec of[2 * SCORE_ROW];
} score_sums;

FV_INLINE void clear_sums(score_sums *sums) {
    FV_UNROLL for (int j = 0; j < 2 * SCORE_ROW; j++) sums->of[j] = splat(0);
}

/* Whole vectors are stored, since a load that spans two stores must wait until both are done. */
FV_INLINE void store_scores(float *scores, const score_sums *sums, const int inputs) {
    FV_UNROLL for (int at = 0; at < inputs * SCORE_ROW; at += LANES)
        store(scores + at, sum_each(sums->of + at));
}

/* An error this far below zero has no loss and no gradient in float32. */
#define NO_ERROR (-30.0f)

/* The loss is the sum of max(z, 0) + log(1 + e^-|z|). The factors 1 + e^-|z| are multiplied
 * together, so that one logarithm serves many scores. */
typedef struct {
    vec linear, product;
    int factors;
    double total;
} loss_sum;

FV_INLINE loss_sum no_loss(double total) { return (loss_sum){splat(0), splat(1), 0, total}; }

FV_INLINE double total_loss(loss_sum loss) {
    float linear[LANES], product[LANES];
    store(linear, loss.linear);
    store(product, loss.product);
    for (int half = 0; half < LANES; half += 4) {
        double factors = 1;
        for (int lane = half; lane < half + 4; lane++) {
            loss.total += linear[lane];
            factors *= product[lane];
        }
        loss.total += log(factors);
    }
    return loss.total;
}

/* Each step is taken for a few vectors before the next. One vector's steps wait on each other, and
 * the CPU does not look far enough ahead to overlap whole chains. */
enum { ABREAST = 2 };
#define EACH_VECTOR FV_UNROLL for (int k = 0; k < count; k++)

/* Replace each x by e^x, for NO_ERROR <= x <= 0, within 4e-6 of its value. */
FV_INLINE void exp_of_negative(vec *x, const int count) {
    /* Adding 1.5 * 2^23 + 127 rounds to an integer, and leaves an exponent in the low bits. */
    const vec rounder = splat(12583039.0f), log2_e = splat(1.44269504f);
    vec rounded[ABREAST], f[ABREAST], high[ABREAST];
    EACH_VECTOR rounded[k] = in_register(multiply_add(x[k], log2_e, rounder));
    EACH_VECTOR f[k] = in_register(multiply_add(x[k], log2_e, subtract(rounder, rounded[k])));
    EACH_VECTOR {
        const vec top = multiply_add(f[k], splat(0.00958285f), splat(0.05590642f));
        high[k] = in_register(multiply_add(f[k], top, splat(0.24024099f)));
    }
    EACH_VECTOR {
        const vec low = multiply_add(f[k], splat(0.69312420f), splat(1.0f));
        const vec power = multiply_add(multiply(f[k], f[k]), high[k], low);
        x[k] = in_register(multiply(power, low_bits_as_exponent(rounded[k])));
    }
}

/* signs[bits][lane]: -1 where the bit is set, else 1. */
#define SIGNS(b) {(b) & 1 ? -1.f : 1.f, (b) & 2 ? -1.f : 1.f, (b) & 4 ? -1.f : 1.f, \
                  (b) & 8 ? -1.f : 1.f, (b) & 16 ? -1.f : 1.f, (b) & 32 ? -1.f : 1.f, 1.f, 1.f}
#define SIGNS_4(b) SIGNS(b), SIGNS(b + 1), SIGNS(b + 2), SIGNS(b + 3)
#define SIGNS_16(b) SIGNS_4(b), SIGNS_4(b + 4), SIGNS_4(b + 8), SIGNS_4(b + 12)
static const float signs[1 << FV_TILE_OUTPUTS][SCORE_ROW] = {SIGNS_16(0), SIGNS_16(16),
                                                             SIGNS_16(32), SIGNS_16(48)};

/* Added to the errors from index SCORE_ROW - outputs on, it silences the unused lanes. */
static const float padding[2 * SCORE_ROW] = {
    0,        0,        0,        0,        0,        0,        0,        0,
    NO_ERROR, NO_ERROR, NO_ERROR, NO_ERROR, NO_ERROR, NO_ERROR, NO_ERROR, NO_ERROR};

/* The steps and the loss of `count` vectors of scores, from scores[at] and up to scores[end]. */
FV_INLINE void logistic(float *scores, int at, const int count, int end, const fv_tile *tile,
                        loss_sum *loss) {
    const float *padding_row = padding + SCORE_ROW - tile->outputs;
    const vec one = splat(1), minus_rate = splat(-tile->rate);
    vec sign[ABREAST], error[ABREAST], small[ABREAST];
    EACH_VECTOR {
        const int place = at + k * LANES;
        sign[k] = load_repeating_8(signs[tile->labels] + place % SCORE_ROW);
        vec unused = load_repeating_8(padding_row + place % SCORE_ROW);
        if (place + LANES > end) unused = add(unused, load(padding)); /* half a vector is left */
        error[k] = in_register(multiply_add(sign[k], load(scores + place), unused));
    }
    EACH_VECTOR small[k] = in_register(maximum(minus_abs(error[k]), splat(NO_ERROR)));
    exp_of_negative(small, count);
    vec steps[ABREAST];
    EACH_VECTOR {
        const vec size = multiply(sign[k], minus_rate);
        steps[k] = multiply(where_negative(error[k], small[k], one), size);
        steps[k] = in_register(divide(steps[k], add(one, small[k])));
    }
    EACH_VECTOR store(scores + at + k * LANES, steps[k]);
    EACH_VECTOR {
        loss->linear = add(loss->linear, maximum(splat(0), error[k]));
        loss->product = multiply(loss->product, add(one, small[k]));
    }
    loss->factors += count;
}

/* Replace each score by rate * (label - sigmoid(score)), and add up the loss. */
FV_INLINE void scores_to_steps(float *scores, const int inputs, const fv_tile *tile,
                               loss_sum *loss) {
    const int end = inputs * SCORE_ROW;
    FV_UNROLL for (int at = 0; at < end; at += ABREAST * LANES) {
        const int left = (end - at + LANES - 1) / LANES;
        logistic(scores, at, left < ABREAST ? left : ABREAST, end, tile, loss);
    }
}

#undef EACH_VECTOR
