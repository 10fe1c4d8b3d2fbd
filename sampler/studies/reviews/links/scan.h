/* The sentence in hand, to which each finder adds its links. */
#pragma once

#include "sampler/studies/reviews/links/link.h"

typedef struct {
    const review_field_t *field;
    const passage_t *sentence;
    const char *text; /* the sentence alone; offsets below count from its start */
    GArray *links;    /* those of this sentence so far */
} scan_t;

/* `target` is NULL for the node itself. */
void scan_add(const scan_t *self, link_type_t type, size_t start, size_t end, const node_t *node,
              const char *target);
/* A mention without a target. `missing` is as in link_t. */
void scan_add_unresolved(const scan_t *self, link_type_t type, size_t start, size_t end,
                         bool missing);
/* Takes back the links of a type whose mentions start in this range. */
void scan_drop(const scan_t *self, link_type_t type, size_t start, size_t end);
/* The sentence's last link of this type so far, or NULL. */
const link_t *scan_find(const scan_t *self, link_type_t type);
/* The sentence, cut short: patterns check a whole string for each match. Caller frees. */
char *scan_text(const char *text, const passage_t *sentence);
/* A pattern of ours, compiled on first use into `*cache`. Ignores letter case. */
const GRegex *scan_pattern(GRegex **cache, const char *pattern);
