/* What the files of advice.h share. */
#pragma once

#include "cartography/learn/examples.h"
#include "cartography/learn/linear.h"
#include "cartography/model/hints.h"

typedef struct advice advice_t;

typedef struct {
    float weight;
    bool is_graded; /* in training: it mostly says how sure it is */
    /* A verdict -> `width` offsets. NULL for a source that is ignored. */
    GHashTable *offsets;
} source_trust_t;

typedef struct {
    float own, student;
} mixture_t;

struct advice {
    task_t task;
    uint32_t width;
    uint32_t n_sources;
    source_trust_t *sources;
    mixture_t beside_sources, alone; /* for an item with an opinion, and for one without */
    bool defers; /* too few labels to overrule the sources: doubt only lowers the confidence */
    bool is_credible;

    linear_t *student; /* or NULL */
    /* It would repeat the label of a text that it was taught, so these keep held-out logits. */
    size_t n_taught;
    uint64_t *taught; /* fingerprints, ascending */
    float *held_out;  /* n_taught x width */
};

static inline GHashTable *advice_new_offsets(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

/* Writes `width` logits. */
void advice_read_opinion(const advice_t *self, opinion_t opinion, float *logits);
/* What selects class c's offset: the source's choice or, with several labels, whether it names c.
 * `logits` are the opinion's. */
uint32_t advice_verdict(const advice_t *self, opinion_t opinion, const float *logits, uint32_t c);
/* Adds `scale` times the source's whole part to `sum`. `scratch` holds `width` values. */
void advice_add_opinion(const advice_t *self, opinion_t opinion, float scale, float *scratch,
                        float *sum);
/* n x width logits, which the caller frees. */
float *advice_ask_student(const advice_t *self, const examples_t *examples);
/* Writes what the sources alone say of an item, however little they weigh, and returns whether
 * any names one of the classes. */
bool advice_poll_sources(const advice_t *self, opinion_t all, float *scratch, float *sum);

/* The n rows of `width` logits at `which`. Caller frees. */
static inline float *logits_select(const float *logits, size_t width, const uint32_t *which,
                                   size_t n)
{
    float *selected = g_new0(float, n *width + 1);
    for (size_t i = 0; i < n; i++)
        memcpy(selected + i * width, logits + which[i] * width, width * sizeof *logits);
    return selected;
}
