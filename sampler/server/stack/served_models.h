/* The model files that --model names. */
#pragma once

#include "proto/params.h"

/* Maps each one's name, which is the file's without folder and extension, to its trained_t.
 * `paths` is an array. Caller unrefs. */
GHashTable *served_models_open(const json_t *paths, err_t *err);
