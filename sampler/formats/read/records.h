/* A file of any format as flat records, in as many passes as are needed. */
#pragma once

#include "sampler/formats/parse/parser.h"
#include "sampler/formats/tools/tool.h"

enum {
    RECORDS_SAMPLE = 1000 /* rows that decide how a file is read */
};

typedef struct {
    source_t *source;
    bool folder;
    read_options_t options;
    parser_t *parser;
    const tool_t *tool;    /* NULL unless this is a tool's export */
    json_t *shape;         /* of JSON whose tool was not named; see tool.h */
    strings_t *notes;      /* those that hold for every pass */
    record_t *record;      /* the current one */
    bool submitted, spare; /* see tool_emit */
    size_t n_read;         /* in this pass */

    flat_t flat; /* what the tool made of its last row */
    size_t n_flat_taken;
    GString *flat_text;
    GPtrArray *noted; /* of flat.left, in this pass */
} records_t;

records_t *records_new(const char *path, GBytes *content, err_t *err);
void records_destroy(records_t **self_p);

/* Chooses the format, and goes to the first record. May be called again, also after a failure, with
 * other options, whose strings it borrows. */
int records_start(records_t *self, const read_options_t *options, err_t *err);
/* Whether a table has this column. */
bool records_has_column(const records_t *self, const char *name);
/* Whether this is Label Studio's CSV, or doccano's export in any format. */
bool records_are_label_studios_table(const records_t *self);
bool records_are_doccanos(const records_t *self);

/* Fills `record`. Returns 1, 0 at the end, or -1. */
int records_next(records_t *self, err_t *err);
int records_restart(records_t *self, err_t *err);
