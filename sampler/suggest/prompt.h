/* What a language model is asked about one text, and how its answer is read. `brief` is the result
 * of the operation `suggest_next`, and `item` one of its items.
 *
 * Texts travel as JSON strings in messages of their own, never among the instructions. Nothing of
 * an answer is kept but names of the project's classes. */
#pragma once

#include "cartography/base/base.h"

#include <jansson.h>

/* The body of a request for a chat completion. */
json_t *prompt_request(const json_t *brief, const json_t *item, const char *model);
/* The label in a completion: a class or, with several labels, an array of them. */
json_t *prompt_read_answer(const json_t *brief, const json_t *completion, err_t *err);
