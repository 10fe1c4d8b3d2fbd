/* How a file is to be read. */
#pragma once

#include "cartography/base/param.h"

#include <jansson.h>

#define READ_MISSING "NA,N/A,n/a,#N/A,NaN,nan,NULL,null"

typedef enum {
    READ_ITEMS,   /* texts, with labels if the file has them */
    READ_LABELED, /* the same, but the file must have a label column; rows may still lack one */
    READ_POOL,    /* the same, but --label may name a column that the file lacks */
    READ_LABELS,  /* ids and labels. Texts may be "", ids may repeat, unlabeled rows are skipped */
} read_mode_t;

/* Strings are borrowed while the reader lives. All zeros is a good default. */
typedef struct {
    const char *format;
    const char *text, *label, *id; /* column names */
    const char *encoding;
    const char *sheet, *key;
    const char *delimiter, *quote;
    const char *votes; /* columns, one for each annotator */
    const char *empty; /* "none", "unlabeled", or NULL for what the file shows */
    const char *label_separator;
    const char *missing; /* table cells that mean no label, with commas between */
    bool no_header, no_quotes, backslashes;
    bool as_votes; /* leaves out the labels that a finished set marks as a model's */
    read_mode_t mode;
    const char *task; /* of the labels, where it is known */
    /* Where set, this is the file, and the path only names it in messages and hints its format. */
    GBytes *content;
} read_options_t;

/* --format, --text, --label, --id, --encoding, --sheet, --label-separator and so on. */
extern const param_t read_params[];
/* From values checked against read_params. Borrows their strings. */
read_options_t read_options(const json_t *values, read_mode_t mode);
