/* --search: whether a text has some words. Letter case does not count, and a word may be part of a
 * longer one, so it needs no knowledge of the language. Threads may share a search. */
#pragma once

#include "cartography/base/err.h"

#include <glib.h>
#include <stdbool.h>

typedef struct search search_t;

/* Words with spaces between, and phrases in double quotes. Refuses a query that has neither. */
search_t *search_new(const char *query, err_t *err);
void search_destroy(search_t **self_p);

/* `scratch` is the caller's, for any number of texts. */
bool search_matches(const search_t *self, const char *text, size_t length, GString *scratch);
