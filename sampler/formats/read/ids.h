/* Choosing the id column, and making ids for rows that have none. */
#pragma once

#include "sampler/formats/items.h"
#include "sampler/formats/read/columns.h"
#include "sampler/formats/read/seen.h"

/* Sets columns->id, or leaves it NULL. Unless the options name it, a column must have no blank and
 * no repeat but for each annotator, which takes a pass over the file. Notes why one was passed
 * over. */
int ids_choose_column(columns_t *columns, records_t *records, err_t *err);

/* Adds an id for each of the items that has none yet: a hash of the text, and from its second
 * occurrence on a number, as in "t9f86d081884c7d65-2". Projects hold these ids, so the recipe must
 * never change. Each annotator's occurrences count apart, so that their votes meet. */
void ids_make(seen_t *occurrences, items_t *items);
/* The same for one text, whoever labeled it. */
void ids_make_one(seen_t *occurrences, span_t text, strings_t *ids);
/* Remembers the pair. False if the id came before with another text. */
bool ids_agree(seen_t *texts_by_id, span_t id, span_t text);
