/* Turns a file's label fields into labels, and watches for ones that look like mistakes. */
#pragma once

#include "sampler/formats/parse/parser.h"

typedef struct label_cells label_cells_t;

/* Borrows the parser, and adds to its notes. `decimal_comma` says that some cell has shown one. */
label_cells_t *label_cells_new(const parser_t *parser, bool decimal_comma);
void label_cells_destroy(label_cells_t **self_p);

/* Whether the cell shows that this file writes a comma for the decimal point. */
bool label_cell_has_decimal_comma(const field_t *field);
/* The label, which lasts until the next call, or NULL on failure. */
const char *label_cells_read(label_cells_t *self, const field_t *field, size_t line, err_t *err);

/* Whether a table cell that holds this label is read back as the same label. */
bool label_cell_is_plain(const char *label);
