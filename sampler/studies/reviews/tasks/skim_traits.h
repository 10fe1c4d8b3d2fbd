/* What a paragraph's words do not say: its size, its place and its role in the paper. */
#pragma once

#include "sampler/studies/reviews/corpus/version.h"

enum {
    SKIM_TRAITS = 12
};

/* SKIM_TRAITS numbers for each of the version's `paragraphs`, as differences from the mean of them
 * all, since only their order within the paper matters. Reads no review. Caller frees.
 * `format` is that of the model's file. */
float *skim_traits(const version_t *version, const GPtrArray *paragraphs, uint32_t format);
