/* Links that people marked, as in F1000RD's exp_links.csv, and the split of papers that goes with
 * them. Nothing that finds links reads these. */
#pragma once

#include "cartography/base/base.h"

typedef struct {
    char *paper, *sentence, *type;
    char *node; /* without the "@n" that picks a sentence of it */
} link_answer_t;

/* From a table with the columns of exp_links.csv, or those that `reviews links` prints. */
GArray *link_answers_read(const char *path, err_t *err);

/* From each paper's id to "train", "dev" or "test", out of a table of paper_id and split. */
GHashTable *paper_splits_read(const char *path, err_t *err);
