/* The files of one model, from a folder or from the hub. */
#pragma once

#include "cartography/base/progress.h"

#include <jansson.h>

typedef struct model_files model_files_t;

model_files_t *model_files_in_folder(const char *folder);
model_files_t *model_files_on_hub(const char *name, const progress_t *progress);
void model_files_destroy(model_files_t **self_p);

/* Maps a file, and gives NULL where the model has none of that name. Caller unrefs. */
int model_files_map(model_files_t *self, const char *name, GBytes **content, err_t *err);
/* A JSON file, in which all numbers are real. The same for an absent one, unless it is required. */
int model_files_json(model_files_t *self, const char *name, bool required, json_t **json,
                     err_t *err);
/* Of everything read so far. */
uint64_t model_files_hash(const model_files_t *self);

/* Fields of such JSON, where `object` may be NULL or no object at all. */

/* "" where absent or no string. */
const char *field_text(const json_t *object, const char *key);
bool field_is(const json_t *object, const char *key, const char *text);
bool field_flag(const json_t *object, const char *key, bool fallback);
/* A whole number from 0 to 2^31 - 1, or else -1. */
int64_t whole_number(const json_t *value);
