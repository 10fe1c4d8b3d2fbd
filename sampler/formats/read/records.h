/* A file of any format as flat records, in as many passes as are needed. */
#pragma once

#include "sampler/formats/parse/parser.h"
#include "sampler/formats/tools/tool.h"

enum {
    RECORDS_SAMPLE = 1000 /* rows that decide how a file is read */
};

typedef struct {
    source_t *source;
    parser_t *parser;
    const tool_t *tool; /* NULL unless this is a tool's export */
    record_t *record;   /* the current one */
    size_t n_read;      /* in this pass */

    json_t *flat_rows; /* what the tool made of its last row */
    size_t n_flat_taken;
    GString *flat_text;
} records_t;

/* Borrows the options. */
records_t *records_open(const char *path, const read_options_t *options, err_t *err);
void records_destroy(records_t **self_p);

/* Fills `record`. Returns 1, 0 at the end, or -1. */
int records_next(records_t *self, err_t *err);
int records_restart(records_t *self, err_t *err);
