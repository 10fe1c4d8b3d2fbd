/* Finds the explicit links from a review to its paper. */
#pragma once

#include "sampler/studies/reviews/links/link.h"

/* One paper, prepared for look-up. Borrows the document. */
typedef struct linker linker_t;

linker_t *linker_new(const document_t *document);
void linker_destroy(linker_t **self_p);

/* An array of link_t, in the review's order. A sentence links to a node at most once. */
GArray *linker_find(const linker_t *self, const review_t *review);
