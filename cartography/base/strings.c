#include "cartography/base/strings.h"

strings_t *strings_new(void)
{
    strings_t *self = g_new0(strings_t, 1);
    self->starts_capacity = 16;
    self->starts = g_new0(size_t, self->starts_capacity);
    return self;
}

strings_t *strings_of(const char *const *values)
{
    strings_t *self = strings_new();
    for (; *values; values++)
        strings_add(self, *values);
    return self;
}

void strings_destroy(strings_t **self_p)
{
    if (!*self_p)
        return;
    g_free((*self_p)->starts);
    g_free((*self_p)->bytes);
    g_clear_pointer(self_p, g_free);
}

void strings_add_bytes(strings_t *self, const char *bytes, size_t length)
{
    size_t start = self->starts[self->n], end = start + length + 1;
    if (!self->bytes || end > self->bytes_capacity) {
        self->bytes_capacity = MAX(end, self->bytes_capacity * 2);
        self->bytes = g_realloc(self->bytes, self->bytes_capacity);
    }
    if (self->n + 2 > self->starts_capacity) {
        self->starts_capacity *= 2;
        self->starts = g_renew(size_t, self->starts, self->starts_capacity);
    }
    if (length)
        memcpy(self->bytes + start, bytes, length);
    self->bytes[end - 1] = '\0';
    self->starts[++self->n] = end;
}

void strings_add(strings_t *self, const char *string)
{
    strings_add_bytes(self, string, strlen(string));
}

strings_t *strings_copy(const strings_t *self)
{
    strings_t *copy = strings_new();
    for (size_t i = 0; i < self->n; i++)
        strings_add_bytes(copy, strings_get(self, i), strings_length(self, i));
    return copy;
}

strings_t *strings_select(const strings_t *self, const uint32_t *which, size_t n)
{
    strings_t *selected = strings_new();
    for (size_t i = 0; i < n; i++)
        strings_add_bytes(selected, strings_get(self, which[i]), strings_length(self, which[i]));
    return selected;
}

void strings_pack(const strings_t *self, GByteArray *out)
{
    g_autofree uint32_t *lengths = g_new(uint32_t, self->n);
    for (size_t i = 0; i < self->n; i++)
        lengths[i] = (uint32_t)strings_length(self, i);
    pack_u32(out, (uint32_t)self->n);
    pack_array(out, lengths, self->n, sizeof *lengths);
    pack_array(out, self->bytes, self->starts[self->n], 1);
}

strings_t *strings_unpack(unpack_t *in)
{
    size_t n = unpack_u32(in);
    g_autofree uint32_t *lengths = unpack_array(in, n, sizeof *lengths);
    if (!lengths)
        return NULL;
    OWNED(strings) *self = g_new(strings_t, 1);
    *self = (strings_t){.n = n, .starts = g_new0(size_t, n + 1), .starts_capacity = n + 1};
    for (size_t i = 0; i < n; i++)
        self->starts[i + 1] = self->starts[i] + lengths[i] + 1;
    self->bytes_capacity = self->starts[n];
    self->bytes = unpack_array(in, self->bytes_capacity, 1);
    for (size_t i = 1; self->bytes && i <= n; i++)
        unpack_require(in, self->bytes[self->starts[i] - 1] == '\0');
    return in->failed ? NULL : g_steal_pointer(&self);
}
