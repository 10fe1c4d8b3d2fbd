/* What a survey has found, for telling people: the barren regions that it is fairly sure of. */
#pragma once

#include "cartography/survey/survey.h"

enum {
    BARREN_MAX_REGIONS = 8,
    BARREN_ROWS = 40,
};

typedef enum {
    BARREN_SKIPPED, /* people skip its texts */
    BARREN_CHANCE,  /* its labels teach nothing */
} barren_cause_t;

/* "skipped" or "chance". */
const char *barren_cause_name(barren_cause_t cause);

typedef struct {
    uint32_t cause;            /* a barren_cause_t */
    uint32_t size;             /* items, estimated from `share` */
    float share;               /* of the items that a round could pick, or of those mapped */
    uint32_t labeled, skipped; /* how many answers fell in it */
    float correctness;         /* on its labels, of models that never saw them; 0 without any */
    float chance;              /* what guessing would reach */
    uint32_t n_members, n_others;
    uint32_t members[BARREN_ROWS]; /* some of its items, the most typical first; at least one */
    uint32_t others[BARREN_ROWS];  /* some items from the rest, for barren_words */
} barren_t;

/* All zero is none. */
typedef struct {
    size_t n;
    barren_t regions[BARREN_MAX_REGIONS]; /* the largest first */
} barren_list_t;

/* `rows` numbers the items of the survey's sample, which stands for `population` items. */
barren_list_t barren_find(const survey_t *survey, const uint32_t *rows, size_t population);
/* The same among answered items alone, in any order. `skipped` may be NULL. Members count through
 * the labeled items and then the skipped ones. */
barren_list_t barren_among(const examples_t *labeled, const examples_t *skipped, uint64_t seed);

/* A u32 count, then each barren_t as it lies in memory. */
void barren_pack(const barren_list_t *self, GByteArray *out);
/* Empty once `in` has failed. The caller checks that the rows exist. */
barren_list_t barren_unpack(unpack_t *in);

/* Up to `most` words that set a region's texts apart from the others, the most telling first.
 * Caller frees. */
strings_t *barren_words(const strings_t *members, const strings_t *others, size_t most);
