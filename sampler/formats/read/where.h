/* --where KEY=VALUE: which items a filter on metadata lets through. */
#pragma once

#include "cartography/base/base.h"

#include <jansson.h>

typedef struct where where_t;

/* From an array of "KEY=VALUE" strings; NULL or an empty array lets everything through. Different
 * keys must all match, and a key given several times may match any of its values. */
where_t *where_new(const json_t *conditions, err_t *err);
void where_destroy(where_t **self_p);

/* `metadata` is the text of a JSON object, or "". Values compare as text, so year=2020 matches the
 * number and the string; an array matches by any element; "KEY=" matches where the key is absent.
 * Safe from several threads. */
bool where_matches(const where_t *self, const char *metadata);
