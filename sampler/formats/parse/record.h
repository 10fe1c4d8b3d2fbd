/* One row of any format, as named fields. The spans last until its parser is called again. */
#pragma once

#include "sampler/formats/span.h"

#include <jansson.h>

typedef enum {
    FIELD_NULL,    /* its value is empty */
    FIELD_CELL,    /* text from a table, which has no types */
    FIELD_STRING,  /* text that is known to be text */
    FIELD_LITERAL, /* a JSON number, true or false, as written */
    FIELD_NESTED,  /* a JSON array or object, compact */
} field_kind_t;

typedef struct {
    span_t name, value;
    field_kind_t kind;
    bool answer; /* an annotation tool says that a person gave it */
    bool quoted; /* a cell that stood in quotes */
} field_t;

typedef struct {
    size_t line;
    size_t n, capacity;
    field_t *fields;
    GString *scratch; /* values that had to be rewritten */
    /* Where set, a parser may stop after the field of this name, unless that is blank. */
    span_t enough;
} record_t;

record_t *record_new(void);
void record_destroy(record_t **self_p);

/* Drops the fields, and returns room for `size` bytes that lasts as long as the new ones. */
static inline char *record_reset(record_t *self, size_t size)
{
    self->n = 0;
    if (self->scratch->len < size)
        g_string_set_size(self->scratch, size);
    return self->scratch->str;
}

static inline void record_add(record_t *self, span_t name, span_t value, field_kind_t kind)
{
    if (self->n == self->capacity) {
        self->capacity = self->capacity * 2;
        self->fields = g_renew(field_t, self->fields, self->capacity);
    }
    self->fields[self->n++] = (field_t){.name = name, .value = value, .kind = kind};
}

/* The first field of that name, or NULL. */
const field_t *record_find(const record_t *self, span_t name);

void field_append_json(GString *out, const field_t *field);
/* New values. */
json_t *field_to_json(const field_t *field);
json_t *record_to_json(const record_t *self);
