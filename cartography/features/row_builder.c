#include "cartography/features/row_builder.h"

row_builder_t *row_builder_new(void)
{
    return g_new0(row_builder_t, 1);
}

void row_builder_destroy(row_builder_t **self_p)
{
    if (!*self_p)
        return;
    g_free((*self_p)->columns);
    g_free((*self_p)->values);
    g_free((*self_p)->table);
    g_clear_pointer(self_p, g_free);
}

void row_builder_start(row_builder_t *self, size_t most)
{
    size_t cells = (size_t)1 << g_bit_storage(4 * most);
    if (cells > self->capacity) {
        self->capacity = cells;
        self->columns = g_renew(uint32_t, self->columns, cells);
        self->values = g_renew(float, self->values, cells);
        self->table = g_renew(uint32_t, self->table, cells);
    }
    memset(self->table, 0, cells * sizeof *self->table);
    self->mask = cells - 1;
    self->n = 0;
}
