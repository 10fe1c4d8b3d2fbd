/* Choosing the id column, and making ids for rows that have none. */
#pragma once

#include "sampler/formats/read/columns.h"
#include "sampler/formats/read/seen.h"

/* Sets columns->id, or leaves it NULL. Unless the options name it, a column must have no blank and
 * no repeat, which takes a pass over the file. Says in `notes` why one was passed over. */
int ids_choose_column(columns_t *columns, records_t *records, strings_t *notes, err_t *err);

/* Adds an id for each of the texts that has none yet: a hash of the text, and from its second
 * occurrence on a number, as in "t9f86d081884c7d65-2". Projects hold these ids, so the recipe must
 * never change. */
void ids_make(seen_t *occurrences, const strings_t *texts, strings_t *ids);
/* Remembers the pair. False if the id came before with another text. */
bool ids_agree(seen_t *texts_by_id, span_t id, span_t text);
