/* The logistic loss and its gradient, on whole vectors. Included by each file in isa/. */

/* A tile's scores are stored eight to an input: six outputs and two lanes of padding. */
enum { SCORE_ROW = 8 };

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

/* e^x for NO_ERROR <= x <= 0, within 4e-6 of its value. */
FV_INLINE vec exp_of_negative(vec x) {
    /* Adding 1.5 * 2^23 + 127 rounds to an integer, and leaves an exponent in the low bits. */
    const vec rounder = splat(12583039.0f), log2_e = splat(1.44269504f);
    const vec rounded = multiply_add(x, log2_e, rounder);
    const vec f = multiply_add(x, log2_e, subtract(rounder, rounded));
    const vec low = multiply_add(f, splat(0.69312420f), splat(1.0f));
    const vec high = multiply_add(f, multiply_add(f, splat(0.00958285f), splat(0.05590642f)),
                                  splat(0.24024099f));
    return multiply(multiply_add(multiply(f, f), high, low), low_bits_as_exponent(rounded));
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

/* Replace each score by rate * (label - sigmoid(score)), and add up the loss. */
FV_INLINE void scores_to_steps(float *scores, int inputs, const fv_tile *tile, loss_sum *loss) {
    const float *sign_row = signs[tile->labels], *padding_row = padding + SCORE_ROW - tile->outputs;
    if (inputs * SCORE_ROW % LANES) /* the last vector reaches into the next row */
        for (int j = 0; j < SCORE_ROW; j++) scores[inputs * SCORE_ROW + j] = NO_ERROR * sign_row[j];

    const vec zero = splat(0), one = splat(1), minus_rate = splat(-tile->rate);
    for (int at = 0; at < inputs * SCORE_ROW; at += LANES) {
        const vec sign = load_repeating_8(sign_row + at % SCORE_ROW);
        const vec error =
            multiply_add(sign, load(scores + at), load_repeating_8(padding_row + at % SCORE_ROW));
        const vec small = exp_of_negative(maximum(minus_abs(error), splat(NO_ERROR)));
        const vec denominator = add(one, small);
        const vec numerator =
            multiply(where_negative(error, small, one), multiply(sign, minus_rate));
        store(scores + at, divide(numerator, denominator));
        loss->linear = add(loss->linear, maximum(zero, error));
        loss->product = multiply(loss->product, denominator);
        loss->factors++;
    }
    /* Each factor is at most 2, a tile adds at most 20, and float32 ends at 2^128. */
    if (loss->factors > 100) *loss = no_loss(total_loss(*loss));
}
