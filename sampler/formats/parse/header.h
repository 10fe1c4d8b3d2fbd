/* What CSV and xlsx share: finding the header among a table's first rows, and naming cells. */
#pragma once

#include "sampler/formats/parse/parser.h"

enum {
    HEADER_SAMPLE_ROWS = 40
};

/* The first rows of a table that are not empty. */
typedef struct {
    size_t n;
    strings_t *rows[HEADER_SAMPLE_ROWS]; /* trimmed, and without empty cells at the end */
    size_t lines[HEADER_SAMPLE_ROWS];
    size_t widths[HEADER_SAMPLE_ROWS]; /* with those empty cells */
} sample_t;

sample_t *sample_new(void);
void sample_destroy(sample_t **self_p);
/* Copies the record's values. Returns whether there is room for more. */
bool sample_add(sample_t *self, const record_t *cells);

typedef struct {
    size_t row;   /* in the sample */
    size_t known; /* how many of its cells are usual names, or names from the options */
    size_t width;
} header_t;

header_t header_find(const sample_t *sample, const read_options_t *options);
/* Sets the parser's header, and returns the line that it is on: rows up to it are not data. */
size_t header_adopt(parser_t *parser, const sample_t *sample);
/* Gives a row's cells their names and drops the empty ones. Returns 1, 0 for an empty row or the
 * header again, or -1 where it has more cells than the header. */
int header_name_cells(parser_t *parser, record_t *cells, err_t *err);
