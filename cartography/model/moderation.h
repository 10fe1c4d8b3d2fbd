/* Reading a harshness score. The three classes are those of Verma, Roychowdhury and Ghosal (2022),
 * whose scale runs from -1, most harsh, to 1.
 *
 * A model's scores crowd towards the mean more than its labels do, so the paper's bounds, which
 * are for labels, would put nearly every sentence in the middle class. Its thresholds are therefore
 * the held-out scores that cut off as many examples as the bounds cut off labels. Harsh sentences
 * are far rarer in reviews than among examples, so that class also takes in at most 5% of the
 * regular examples. */
#pragma once

#include "cartography/base/pack.h"

typedef enum {
    TONE_HARSH,         /* a label below -0.2: disparaging */
    TONE_POOR_PRACTICE, /* up to 0.3: bad reviewing practice */
    TONE_REGULAR,
    N_TONES
} tone_t;

const char *tone_name(tone_t tone);

typedef struct {
    double harsh, poor;
} tone_class_ends_t;

/* Stored with a model of scores. Training does not know which end is the harsh one. */
typedef struct {
    bool measured; /* false for a model without held-out scores, which gets the bounds themselves */
    tone_class_ends_t low_is_harsh, high_is_harsh;
} tone_thresholds_t;

/* From n labels, each with its score from a model that was trained without it. */
tone_thresholds_t tone_thresholds_measure(const float *labels, const float *held_out, size_t n);
/* A u32 that is 1 if they were measured, then four f64. */
void tone_thresholds_pack(const tone_thresholds_t *self, GByteArray *out);
tone_thresholds_t tone_thresholds_unpack(unpack_t *in);

/* All in the model's own units. */
typedef struct {
    double harsh, poor; /* where the first two classes end */
    double threshold;   /* a score on its harsh side is flagged */
    bool high_is_harsh;
} tone_scale_t;

/* For a model whose labels ran from `low` to `high`, with the flag's threshold where the first
 * class ends. On another scale than the paper's, such as 1 to 5, the bounds keep their places. */
tone_scale_t tone_scale_of(const tone_thresholds_t *thresholds, double low, double high,
                           bool high_is_harsh);

tone_t tone_of(const tone_scale_t *scale, double score);
bool tone_flagged(const tone_scale_t *scale, double score);
