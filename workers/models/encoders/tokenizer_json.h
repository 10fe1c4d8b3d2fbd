/* Builds a tokenizer from Hugging Face's description of it. */
#pragma once

#include "cartography/encoder/tokenizer.h"

#include <jansson.h>

/* `description` is tokenizer.json, and `config` is tokenizer_config.json or NULL. With
 * `lower_case`, texts are lowered before anything else. Every id will be below `*n_ids`. */
model_tokenizer_t *tokenizer_from_json(const json_t *description, const json_t *config,
                                       bool lower_case, size_t *n_ids, err_t *err);
