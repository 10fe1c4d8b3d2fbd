/* A list of strings in one block of memory: a column of texts, ids or labels. */
#pragma once

#include "cartography/base/pack.h"

typedef struct {
    size_t n;
    size_t *starts; /* n + 1 offsets into bytes */
    char *bytes;    /* each string ends in a NUL */
    size_t starts_capacity, bytes_capacity;
} strings_t;

strings_t *strings_new(void);
/* From a NULL-terminated array. */
strings_t *strings_of(const char *const *values);
strings_t *strings_copy(const strings_t *self);
void strings_destroy(strings_t **self_p);

/* Adding invalidates the pointers that strings_get gave. */
void strings_add(strings_t *self, const char *string);
void strings_add_bytes(strings_t *self, const char *bytes, size_t length);
/* A new list of the n strings at `which`. */
strings_t *strings_select(const strings_t *self, const uint32_t *which, size_t n);

static inline const char *strings_get(const strings_t *self, size_t i)
{
    return self->bytes + self->starts[i];
}

static inline size_t strings_length(const strings_t *self, size_t i)
{
    return self->starts[i + 1] - self->starts[i] - 1;
}

/* A u32 count, a u32 length for each string, then each string and a NUL. */
void strings_pack(const strings_t *self, GByteArray *out);
/* NULL once `in` has failed. Does not check the strings' encoding. */
strings_t *strings_unpack(unpack_t *in);
