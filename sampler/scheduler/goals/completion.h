/* The finished data set: every item with people's answer or, failing that, a model's. While a
 * certificate of accuracy stands, that is the frozen one. Blocks. */
#pragma once

#include "sampler/formats/items.h"
#include "sampler/scheduler/training/workshop.h"

/* What a finished item has beside its label. Sent as it lies in memory. */
typedef struct {
    float confidence; /* 1 for a person's answer; NaN for a model's score */
    uint8_t by_model, out_of_scope;
    uint8_t split; /* a split_part_t */
    uint8_t unused;
} finish_t;

static inline const char *finish_source(const finish_t *self)
{
    return self->by_model ? "model" : "person";
}

typedef struct {
    json_t *result; /* that of the operation export_complete, without its items */
    items_t *items; /* the label is "" for one that is out of scope */
    finish_t *finishes;
} completion_page_t;

/* A page is a shard, and page 0 looks at the project anew. `split` is as for splits_new, or NULL.
 */
completion_page_t *completion_page_new(const errand_t *errand, size_t number, const char *split,
                                       err_t *err);
void completion_page_destroy(completion_page_t **self_p);
