/* The kinds of mention. Each has an index of the paper, and adds links for one sentence. */
#pragma once

#include "sampler/studies/reviews/links/scan.h"

/* "Figures 2-4", "Eq. (3)", "line 120". */
typedef struct numbered numbered_t;
numbered_t *numbered_new(const document_t *document);
void numbered_destroy(numbered_t **self_p);
void numbered_find(const numbered_t *self, const scan_t *scan);

/* Words between quotation marks, even where they are not copied exactly. Run it after
 * headings_find, whose links it takes back where they are only part of a quotation. */
typedef struct quotes quotes_t;
quotes_t *quotes_new(const document_t *document);
void quotes_destroy(quotes_t **self_p);
void quotes_find(const quotes_t *self, const scan_t *scan);

/* "in the Methods", "Abstract:". */
typedef struct headings headings_t;
headings_t *headings_new(const document_t *document);
void headings_destroy(headings_t **self_p);
/* Returns the section that the sentence is a heading for, if it is one. */
const node_t *headings_find(const headings_t *self, const scan_t *scan);

/* "the second paragraph". Run it last: it counts within the section that the sentence names, or
 * else within `context`, which may be NULL. */
void paragraphs_find(const document_t *document, const node_t *context, const scan_t *scan);
