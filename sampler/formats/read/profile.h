/* What the values of a column are like, in a file's first rows. */
#pragma once

#include "sampler/formats/parse/record.h"

typedef struct {
    size_t n_filled, n_bytes;
    size_t n_worded; /* text, and not numbers */
    size_t n_prose;  /* of those, what is no id, date or address */
    size_t n_spaced; /* of those, what may be several words */
    size_t n_flags;  /* see profile_flag */
    size_t n_lists;
    bool holds_its_name;
    GHashTable *values; /* hashes; NULL where they are not kept */
} profile_t;

void profile_add(profile_t *self, const field_t *field);

bool profile_is_prose(const profile_t *self);
bool profile_repeats(const profile_t *self);
/* Whether it has few and short values, as labels do. */
bool profile_is_categorical(const profile_t *self);
bool profile_is_flags(const profile_t *self);
bool profiles_share_values(const profile_t *a, const profile_t *b);

/* 1 for a cell such as 1, true, yes or x; 0 for their opposites; else -1. */
int profile_flag(span_t cell);
