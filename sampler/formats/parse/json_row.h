/* Splits one JSON object into fields without building a tree. */
#pragma once

#include "sampler/formats/parse/record.h"

/* `text` is valid UTF-8. A lone string gives the one field "text".
 *
 * It accepts what jansson accepts, and two things that real files hold: NaN, which becomes null,
 * and numbers too large for jansson, such as long ids and Infinity, which become strings. */
int json_row_scan(span_t text, record_t *record, err_t *err);

/* Where the string, array or object at `at` ends if it is valid, or NULL if that is past `end`.
 * Counts the line breaks in it. */
const char *json_value_end(const char *at, const char *end, size_t *lines);
