#include "cartography/model/moderation.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEWEST_HELD_OUT = 20, /* fewer scores place a threshold by chance */
    RAREST_FALSE_FLAG = 20
};

static const double harsh_bound = -0.2, poor_bound = 0.3;

const char *tone_name(tone_t tone)
{
    static const char *const names[] = {"harsh", "poor-practice", "regular"};
    return names[tone];
}

static tone_scale_t bounds_for_labels(double low, double high, bool high_is_harsh)
{
    bool papers_scale = low >= -1 && low < 0 && high > 0 && high <= 1;
    double middle = papers_scale ? 0 : (low + high) / 2;
    double unit = (papers_scale ? 1 : (high - low) / 2) * (high_is_harsh ? -1 : 1);
    double harsh = middle + harsh_bound * unit;
    return (tone_scale_t){.harsh = harsh,
                          .poor = middle + poor_bound * unit,
                          .threshold = harsh,
                          .high_is_harsh = high_is_harsh};
}

tone_scale_t tone_scale_of(const tone_thresholds_t *thresholds, double low, double high,
                           bool high_is_harsh)
{
    tone_scale_t scale = bounds_for_labels(low, high, high_is_harsh);
    if (thresholds->measured) {
        scale.harsh = (high_is_harsh ? thresholds->high_is_harsh : thresholds->low_is_harsh).harsh;
        scale.poor = (high_is_harsh ? thresholds->high_is_harsh : thresholds->low_is_harsh).poor;
        scale.threshold = scale.harsh;
    }
    return scale;
}

static bool harsher(const tone_scale_t *scale, double a, double b)
{
    return scale->high_is_harsh ? a > b : a < b;
}

tone_t tone_of(const tone_scale_t *scale, double score)
{
    if (harsher(scale, score, scale->harsh))
        return TONE_HARSH;
    return harsher(scale, scale->poor, score) ? TONE_REGULAR : TONE_POOR_PRACTICE;
}

bool tone_flagged(const tone_scale_t *scale, double score)
{
    return harsher(scale, score, scale->threshold);
}

static int ascending(const void *a, const void *b)
{
    float first = *(const float *)a, second = *(const float *)b;
    return (first > second) - (first < second);
}

/* What parts the `count` harshest of the sorted scores from the rest. */
static double cut_after(const float *sorted, size_t n, size_t count, bool from_top)
{
    size_t above = from_top ? n - count : count;
    return ((double)sorted[MAX(above, 1) - 1] + sorted[MIN(above, n - 1)]) / 2;
}

/* The kindest threshold that flags at most one in RAREST_FALSE_FLAG of the regular examples. */
static double cautious_cut(const tone_scale_t *bounds, const float *labels, const float *held_out,
                           size_t n)
{
    g_autofree float *regular = g_new(float, n);
    size_t count = 0;
    for (size_t i = 0; i < n; i++)
        if (tone_of(bounds, labels[i]) == TONE_REGULAR)
            regular[count++] = held_out[i];
    qsort(regular, count, sizeof(float), ascending);
    return cut_after(regular, count, count / RAREST_FALSE_FLAG, bounds->high_is_harsh);
}

static tone_class_ends_t measure_ends(const float *labels, const float *held_out,
                                      const float *sorted, size_t n, bool high_is_harsh)
{
    float low = labels[0], high = labels[0];
    for (size_t i = 0; i < n; i++) {
        low = fminf(low, labels[i]);
        high = fmaxf(high, labels[i]);
    }
    tone_scale_t bounds = bounds_for_labels(low, high, high_is_harsh);
    /* Labels are floats: one that is written as the bound must equal it. */
    bounds.harsh = (float)bounds.harsh;
    bounds.poor = (float)bounds.poor;
    size_t counts[N_TONES] = {0};
    for (size_t i = 0; i < n; i++)
        counts[tone_of(&bounds, labels[i])]++;
    if (!counts[TONE_HARSH] || !counts[TONE_REGULAR])
        return (tone_class_ends_t){.harsh = bounds.harsh, .poor = bounds.poor};
    double matching = cut_after(sorted, n, counts[TONE_HARSH], high_is_harsh);
    double cautious = cautious_cut(&bounds, labels, held_out, n);
    return (tone_class_ends_t){.harsh = harsher(&bounds, cautious, matching) ? cautious : matching,
                               .poor =
                                   cut_after(sorted, n, n - counts[TONE_REGULAR], high_is_harsh)};
}

tone_thresholds_t tone_thresholds_measure(const float *labels, const float *held_out, size_t n)
{
    if (n < FEWEST_HELD_OUT)
        return (tone_thresholds_t){0};
    g_autofree float *sorted = g_memdup2(held_out, n * sizeof(float));
    qsort(sorted, n, sizeof(float), ascending);
    return (tone_thresholds_t){.measured = true,
                               .low_is_harsh = measure_ends(labels, held_out, sorted, n, false),
                               .high_is_harsh = measure_ends(labels, held_out, sorted, n, true)};
}

void tone_thresholds_pack(const tone_thresholds_t *self, GByteArray *out)
{
    pack_u32(out, self->measured);
    pack_array(out, &self->low_is_harsh, 1, sizeof self->low_is_harsh);
    pack_array(out, &self->high_is_harsh, 1, sizeof self->high_is_harsh);
}

static tone_class_ends_t unpack_ends(unpack_t *in)
{
    tone_class_ends_t ends = {0};
    unpack_into(in, &ends, sizeof ends);
    unpack_require(in, isfinite(ends.harsh) && isfinite(ends.poor));
    return ends;
}

tone_thresholds_t tone_thresholds_unpack(unpack_t *in)
{
    tone_thresholds_t self = {.measured = unpack_u32(in) != 0};
    self.low_is_harsh = unpack_ends(in);
    self.high_is_harsh = unpack_ends(in);
    return self;
}
