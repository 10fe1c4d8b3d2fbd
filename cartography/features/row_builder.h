/* Collects one sparse row, adding up the values of a column that comes twice. */
#pragma once

#include "cartography/features/rows.h"

typedef struct {
    size_t n, capacity;
    uint32_t *columns;
    float *values;
    uint32_t *table; /* a hash table of one past each entry; 0 is free */
    size_t mask;
} row_builder_t;

row_builder_t *row_builder_new(void);
void row_builder_destroy(row_builder_t **self_p);

/* Begins an empty row that will get at most `most` values. */
void row_builder_start(row_builder_t *self, size_t most);

/* Leaves zeros out. */
static inline void row_builder_add(row_builder_t *self, uint32_t column, float value)
{
    if (value == 0)
        return;
    size_t at = (column * 0x9e3779b97f4a7c15u >> 32) & self->mask;
    for (; self->table[at]; at = (at + 1) & self->mask) {
        if (self->columns[self->table[at] - 1] == column) {
            self->values[self->table[at] - 1] += value;
            return;
        }
    }
    self->columns[self->n] = column;
    self->values[self->n++] = value;
    self->table[at] = (uint32_t)self->n;
}

static inline row_t row_builder_row(const row_builder_t *self)
{
    return (row_t){NULL, self->columns, self->values, self->n};
}
