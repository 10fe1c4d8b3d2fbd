/* Where the rows are in one JSON value that holds them all. */
#pragma once

#include "sampler/formats/parse/json_walk.h"
#include "sampler/formats/read_options.h"

typedef enum {
    JSON_ONE_ROW, /* none of these: the value is itself a row */
    JSON_LIST,    /* [ROW, ...], where a row is an object, a string or an array of cells */
    JSON_INDEX,   /* {"0": ROW, ...} */
    JSON_COLUMNS, /* {"text": {"0": CELL, ...}, ...} or {"text": [CELL, ...], ...} */
} json_layout_kind_t;

typedef struct {
    json_layout_kind_t kind;
    span_t rows;
    span_t key;          /* under which they were found unasked, or empty */
    span_t names, index; /* arrays for the cells and for the rows, or empty */
} json_layout_t;

/* Whether an object, of which `text` may be only the start, shows that it is one row. */
bool json_layout_is_row(span_t text, const read_options_t *options);
/* Fails where --key is wrong, or is needed. */
int json_layout_find(span_t document, const read_options_t *options, json_layout_t *layout,
                     err_t *err);
/* Whether this JSON string is a usual name of a column, or one that the options give. */
bool json_layout_is_name(span_t string, const read_options_t *options);
