/* The steps that clean a text before it is split into a model's tokens. */
#pragma once

#include "cartography/encoder/charsmap.h"

typedef enum {
    NORMALIZE_CONTROLS,     /* drop control characters, and make all white space a blank */
    NORMALIZE_SPACE_HAN,    /* make each Chinese character a word */
    NORMALIZE_DROP_ACCENTS, /* decompose, and drop nonspacing marks */
    NORMALIZE_LOWER_CASE,
    NORMALIZE_TRIM_START,
    NORMALIZE_TRIM_END,
    NORMALIZE_BLANK_RUNS, /* replace two or more blanks */
    NORMALIZE_CHARSMAP,
} normalizer_kind_t;

/* A chain of steps. NULL is the empty chain. */
typedef struct normalizer {
    normalizer_kind_t kind;
    char *replacement; /* of a run of blanks */
    charsmap_t *charsmap;
    struct normalizer *next;
} normalizer_t;

/* Adds a step at the end and returns it. The chain owns what the caller puts in it. */
normalizer_t *normalizer_append(normalizer_t **self_p, normalizer_kind_t kind);
void normalizer_destroy(normalizer_t **self_p);

/* Takes and gives valid UTF-8. Caller frees. */
GString *normalizer_apply(const normalizer_t *self, const char *text, size_t length);
