/* Any table (CSV, TSV, xlsx, JSON Lines, a JSON array) as named columns of text, held whole. */
#pragma once

#include "cartography/base/strings.h"
#include "sampler/formats/read/reader.h"

typedef struct {
    size_t n_rows;
    strings_t *names;    /* trimmed; names->n is the number of columns */
    strings_t **columns; /* n_rows cells each: "" where absent, JSON text where nested */
    size_t *lines;
} grid_t;

/* Uses the options' format, encoding, sheet, no_header and content. Leaves out empty rows. */
grid_t *grid_read(const char *path, const read_options_t *options, err_t *err);
void grid_destroy(grid_t **self_p);

/* The column of that name, ignoring letter case, spaces, '_' and '-'; or NULL. Borrowed. */
const strings_t *grid_column(const grid_t *self, const char *name);
/* The names as a list for a message. Caller frees. */
char *grid_names(const grid_t *self);
