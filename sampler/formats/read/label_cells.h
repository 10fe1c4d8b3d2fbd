/* Turns one field into a label. */
#pragma once

#include "sampler/formats/parse/parser.h"
#include "sampler/formats/read/label_watch.h"

/* What no single field shows, and a file's fields together do. */
typedef struct {
    bool decimal_comma; /* "1,234" is a fraction */
    bool comma_lists;   /* "4,27" is not */
    bool by_position;   /* [0, 1, 0] is class 1 */
    bool empty_is_none; /* [] is the answer that no class applies */
    bool binary;        /* there is one class, so to refuse it is the other */
} label_habits_t;

/* What the fields were like, from which answers.c tells the habits. */
typedef struct {
    size_t n_blank, n_plain, n_lists, n_several, n_empty, n_refusals;
    size_t n_weights, weights_length; /* lists of weights, of the first one's length */
    bool weights_vary;                /* from [0, 1], which could be two classes */
    bool decimal_comma, comma_lists;
} label_tally_t;

typedef struct {
    const parser_t *parser;
    label_habits_t habits;
    label_tally_t tally;
    label_watch_t *watch;
    strings_t *notes;
    const char *separator;
    char **missing;
    GString *label;
    GHashTable *known; /* labels by the kind and the value of their fields; NULL while tallying */
    size_t line;       /* of the row; the caller sets it */
    unsigned noted;    /* a bit for each note that is given once */
} label_cells_t;

/* Borrows the parser and the notes. Without `habits` it keeps a whole tally, and is slower. */
label_cells_t *label_cells_new(const parser_t *parser, const label_habits_t *habits,
                               strings_t *notes);
void label_cells_destroy(label_cells_t **self_p);

/* These give a label that lasts until the next call, or NULL on failure. `field` may be NULL;
 * `submitted` says that the person has seen the question, so that no answer is an empty one. */
const char *label_cells_read(label_cells_t *self, const field_t *field, bool submitted, err_t *err);
/* From a field of 0 or 1, or NULL, for each class. */
const char *label_cells_read_flags(label_cells_t *self, const GPtrArray *fields, err_t *err);
/* The field as a new array or object, or NULL. */
json_t *label_cells_parse(const label_cells_t *self, const field_t *field);

/* Whether a table cell that holds this label is read back as the same label. */
bool label_cell_is_plain(const char *label);
