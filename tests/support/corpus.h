/* Made-up labeled texts, for tests that need a learnable pool and no data set. */
#pragma once

#include "cartography/base/strings.h"
#include "cartography/learn/targets.h"

typedef struct {
    strings_t *texts; /* all different */
    targets_t *targets;
} corpus_t;

/* Each text mixes words that all classes share with words of its class, and a few of another. */
corpus_t *corpus_new(size_t n, uint32_t classes, uint64_t seed);
void corpus_destroy(corpus_t **self_p);

/* Writes n rows of such a corpus as JSON Lines, with ids "PREFIX0" on, labels "c0" on unless
 * `classes` is 0, and a metadata column "part" of "even" or "odd". Returns `path`. */
const char *corpus_write(const char *path, const char *prefix, size_t n, uint32_t classes,
                         uint64_t seed);
