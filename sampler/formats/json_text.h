/* Appends compact JSON to a buffer. Unlike jansson's encoder, it writes 0.1 as "0.1". */
#pragma once

#include "sampler/formats/span.h"

#include <jansson.h>

/* `text` in quotes, with every control character escaped. */
void json_text_append_string(GString *out, span_t text);
/* The fewest digits that read back as the same number. */
void json_text_append_real(GString *out, double value);
void json_text_append(GString *out, const json_t *value);
/* A string as it is, nothing for null, and anything else as JSON. */
void json_text_append_plain(GString *out, const json_t *value);
