/* The columns of a file, and their roles. survey.h chooses those. */
#pragma once

#include "sampler/formats/parse/names.h"
#include "sampler/formats/read/profile.h"
#include "sampler/formats/read/records.h"

enum {
    COLUMNS_MAX_JOINED = 16
};

typedef struct {
    span_t name; /* ends in a NUL */
    char *key;
    role_t role;
    size_t part; /* of the text or the labels, where they have several columns */
    bool answer; /* holds a tool's answers */
    profile_t profile;
} column_t;

typedef enum {
    LABELS_IN_ONE,       /* column */
    LABELS_BY_CLASS,     /* a column of 0 and 1 for each */
    LABELS_BY_ANNOTATOR, /* a column for each, or one column of lists */
} label_layout_t;

typedef struct {
    const records_t *records;
    const read_options_t *options;
    GPtrArray *all;
    GHashTable *by_name;
    column_t *recent[32]; /* by position in the last record */
    bool chosen;
    size_t n_texts;
    column_t *texts[COLUMNS_MAX_JOINED], *id, *annotator;
    column_t *label; /* the first of the `labels`, or NULL */
    GPtrArray *labels;
    label_layout_t label_layout;
} columns_t;

/* Those of a table's header; others come with columns_find. Borrows the records. */
columns_t *columns_new(const records_t *records, err_t *err);
void columns_destroy(columns_t **self_p);

static inline column_t *columns_at(const columns_t *self, size_t i)
{
    return self->all->pdata[i];
}

/* What the option for this role says; NULL where it is absent or the format's columns are fixed. */
const char *columns_option(const columns_t *self, role_t role);
/* By its name, else by its name in another spelling, else by its number. NULL for none. */
column_t *columns_named(const columns_t *self, const char *name);
/* How well its name and values suit a role: 0 for a column that cannot have it. */
int columns_fitness(const columns_t *self, const column_t *column, role_t role);
void columns_add_label(columns_t *self, column_t *column);
void columns_append_names(GString *out, const GPtrArray *columns, const char *separator);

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
