/* Dataset Cartography: how each labeled item behaved while a model learned it. */
#pragma once

#include "cartography/base/param.h"
#include "cartography/learn/targets.h"

typedef enum {
    REGION_EASY,
    REGION_AMBIGUOUS,
    REGION_HARD,
    N_REGIONS
} region_t;

const char *region_name(region_t region);

typedef struct {
    double hard_correctness; /* hard: at most this, after rounding to steps of 0.2 */
    double easy_correctness; /* easy: at least this, and ... */
    double easy_variability; /* ... variability up to this quantile of all items' */
} region_bounds_t;

/* The table's rows for bounds that lie `base` bytes into a struct. */
#define REGION_PARAMS(base)                                                                    \
    {"hard_correctness",                                                                       \
     PARAM_REAL,                                                                               \
     "SHARE",                                                                                  \
     "Highest correctness of a hard item",                                                     \
     "0.2",                                                                                    \
     .max = 1,                                                                                 \
     .offset = (base) + offsetof(region_bounds_t, hard_correctness)},                          \
        {"easy_correctness",                                                                   \
         PARAM_REAL,                                                                           \
         "SHARE",                                                                              \
         "Lowest correctness of an easy item",                                                 \
         "0.8",                                                                                \
         .max = 1,                                                                             \
         .offset = (base) + offsetof(region_bounds_t, easy_correctness)},                      \
    {                                                                                          \
        "easy_variability", PARAM_REAL, "QUANTILE", "Highest variability of an easy item",     \
            "0.6667", .max = 1, .offset = (base) + offsetof(region_bounds_t, easy_variability) \
    }

extern const param_t region_params[];

typedef struct {
    float confidence;    /* mean probability of the item's label */
    float variability;   /* its population standard deviation */
    float correctness;   /* share of epochs predicted right */
    float margin;        /* mean of the label's logit less the best other: area under the margin */
    uint32_t forgetting; /* changes from right to wrong */
    uint32_t predicted;  /* the class with the highest mean probability */
    uint32_t region;     /* a region_t */
} map_point_t;

typedef struct {
    size_t n;
    uint32_t epochs;
    map_point_t *points;
} data_map_t;

/* `outputs` is epochs x n x width. With several labels, "the label's probability" is that of the
 * worst-predicted class. For a score it is 2^-(error / tolerance), where the tolerance is half the
 * scores' standard deviation, so that in all tasks one half divides right from wrong. */
data_map_t *data_map_new(const targets_t *targets, const float *outputs, uint32_t epochs,
                         const region_bounds_t *bounds);
/* Sets every point's region from its statistics. data_map_new has done so. */
void data_map_assign_regions(data_map_t *self, const region_bounds_t *bounds);
void data_map_destroy(data_map_t **self_p);

/* A u32 count, u32 epochs, then each point as four f32 and three u32. */
void data_map_pack(const data_map_t *self, GByteArray *out);
data_map_t *data_map_unpack(unpack_t *in);
