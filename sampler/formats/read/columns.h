/* Which column is the text, which the label and which the id. */
#pragma once

#include "sampler/formats/parse/names.h"
#include "sampler/formats/read/records.h"

enum {
    COLUMNS_MAX_JOINED = 16
};

typedef struct {
    span_t name; /* ends in a NUL */
    char *key;
    role_t role;
    size_t part;     /* of the text, where columns are joined */
    bool answer;     /* holds a tool's answers */
    size_t n_worded; /* values in the sample that are text, and not numbers */
} column_t;

typedef struct {
    const records_t *records;
    const read_options_t *options;
    GPtrArray *all;
    GHashTable *by_name;
    column_t *recent[32]; /* by position in the last record */
    bool chosen;
    size_t n_texts;
    column_t *texts[COLUMNS_MAX_JOINED], *label, *id;
} columns_t;

/* Reads the first records, and chooses the text and the label. Borrows both arguments. */
columns_t *columns_survey(records_t *records, const read_options_t *options, err_t *err);
void columns_destroy(columns_t **self_p);

/* The columns that could be the id, best first: just one under --id. Caller frees the array. */
GPtrArray *columns_id_candidates(const columns_t *self);

/* NULL past the limits on columns and on their names. */
column_t *columns_find_slowly(columns_t *self, const field_t *field, err_t *err);

/* The column of the current record's field. In JSON, new ones can appear on any row. */
static inline column_t *columns_find(columns_t *self, size_t position, err_t *err)
{
    const field_t *field = &self->records->record->fields[position];
    column_t **recent = &self->recent[position % G_N_ELEMENTS(self->recent)];
    if (!*recent || !span_equal((*recent)->name, field->name) || field->answer)
        *recent = columns_find_slowly(self, field, err);
    return *recent;
}
