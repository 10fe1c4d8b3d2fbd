/* All the reviews in the files and folders that a chair names, in the order that they were read.
 * Each file of a folder that belongs to no corpus format is read as if it had been named. */
#pragma once

#include "cartography/base/progress.h"
#include "sampler/studies/reviews/corpus/corpus.h"

/* Marks a file as moderation's own, so that it is not taken for reviews when it lies among them. */
#define POOL_SCORE_KEY "harshness_score"

typedef struct {
    const review_t *review;
    const char *paper;
    const char *title; /* the paper's, or "" */
    const char *name;  /* the review's id, or for plain text its file's name */
} docket_entry_t;

typedef struct {
    GArray *entries;
    bool one_text;      /* all that was named is one review in plain text */
    GPtrArray *corpora; /* these two own what the entries point to */
    GStringChunk *names;
} docket_t;

/* `options` hold read_params. `progress` is told what was passed over. */
docket_t *docket_read(const char *const *paths, const json_t *options, const progress_t *progress,
                      err_t *err);
void docket_destroy(docket_t **self_p);

static inline const docket_entry_t *docket_get(const docket_t *self, size_t i)
{
    return &g_array_index(self->entries, docket_entry_t, i);
}
