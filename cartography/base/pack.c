#include "cartography/base/pack.h"

void pack_array(GByteArray *out, const void *elements, size_t count, size_t element_size)
{
    size_t size = count * element_size;
    g_assert(size <= G_MAXUINT - out->len);
    if (size)
        g_byte_array_append(out, elements, (guint)size);
}

void pack_u32(GByteArray *out, uint32_t value)
{
    pack_array(out, &value, 1, sizeof value);
}

void pack_u64(GByteArray *out, uint64_t value)
{
    pack_array(out, &value, 1, sizeof value);
}

void pack_string(GByteArray *out, const char *string)
{
    size_t length = strlen(string);
    pack_u32(out, (uint32_t)length);
    pack_array(out, string, length, 1);
}

unpack_t unpack_start(const void *bytes, size_t size)
{
    return (unpack_t){.next = bytes, .left = size};
}

bool unpack_require(unpack_t *in, bool condition)
{
    in->failed |= !condition;
    return !in->failed;
}

void unpack_into(unpack_t *in, void *out, size_t size)
{
    if (!unpack_require(in, size <= in->left) || size == 0)
        return;
    memcpy(out, in->next, size);
    in->next += size;
    in->left -= size;
}

uint32_t unpack_u32(unpack_t *in)
{
    uint32_t value = 0;
    unpack_into(in, &value, sizeof value);
    return value;
}

uint64_t unpack_u64(unpack_t *in)
{
    uint64_t value = 0;
    unpack_into(in, &value, sizeof value);
    return value;
}

void *unpack_array(unpack_t *in, size_t count, size_t element_size)
{
    if (!unpack_require(in, element_size == 0 || count <= in->left / element_size))
        return NULL;
    size_t size = count * element_size;
    char *copy = g_malloc(size + 1);
    unpack_into(in, copy, size);
    copy[size] = '\0';
    return copy;
}

char *unpack_string(unpack_t *in)
{
    return unpack_array(in, unpack_u32(in), 1);
}

int unpack_finish(const unpack_t *in, const char *what, err_t *err)
{
    return in->failed || in->left ? err_set(err, ERR_INPUT, "damaged %s", what) : 0;
}
