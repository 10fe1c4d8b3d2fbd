/* What other models say of some items: for each item and source, chances for some classes. */
#pragma once

#include "cartography/base/pack.h"

#define HINT_NO_CLASS UINT32_MAX /* with several labels: the source says that none applies */

enum {
    HINTS_MAX_SOURCES = 250
};

typedef struct {
    uint32_t source;
    uint32_t class; /* past the model's classes, for a name that only sources use */
    float chance;   /* 1 for a bare label */
} hint_t;

/* One source's hints on one item, its own choice first. Borrowed. */
typedef struct {
    const hint_t *hints;
    size_t n;
} opinion_t;

/* An item's hints are in the order of their sources. */
typedef struct {
    size_t n;
    GArray *starts; /* n + 1 of uint32_t */
    GArray *all;    /* of hint_t */
} hints_t;

hints_t *hints_new(void);
void hints_destroy(hints_t **self_p);

/* Adds an item. */
void hints_add(hints_t *self, const hint_t *hints, size_t n);
/* The n items at `which`, or those from `first` on where that is NULL. One past the end has no
 * hints. */
hints_t *hints_select(const hints_t *self, const uint32_t *which, size_t first, size_t n);

/* All sources' on item i. `self` may be NULL. */
opinion_t hints_on(const hints_t *self, size_t i);
/* Takes the first source's off `rest`. Empty at the end. */
opinion_t opinion_next(opinion_t *rest);
/* Empty where the source says nothing. */
opinion_t hints_from(const hints_t *self, size_t i, uint32_t source);
/* One more than the highest source. */
uint32_t hints_count_sources(const hints_t *self);

/* A u32 count of items, a u32 count of hints for each, then the hints. */
void hints_pack(const hints_t *self, GByteArray *out);
hints_t *hints_unpack(unpack_t *in);
