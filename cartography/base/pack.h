/* Binary encoding of numbers and arrays, little-endian and unpadded. */
#pragma once

#include "cartography/base/base.h"

_Static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "arrays are written as they lie in memory");

void pack_u32(GByteArray *out, uint32_t value);
void pack_u64(GByteArray *out, uint64_t value);
/* The elements alone: the reader must learn their count from an earlier field. */
void pack_array(GByteArray *out, const void *elements, size_t count, size_t element_size);
/* A u32 length, then the bytes. */
void pack_string(GByteArray *out, const char *string);

/* Reads what pack_* wrote, from bytes that cannot be trusted. A read past the end sets `failed`,
 * and from then on reads give 0 or NULL, so one check after a run of reads is enough. */
typedef struct {
    const uint8_t *next;
    size_t left;
    bool failed;
} unpack_t;

unpack_t unpack_start(const void *bytes, size_t size);
uint32_t unpack_u32(unpack_t *in);
uint64_t unpack_u64(unpack_t *in);
/* Leaves `out` alone on failure. */
void unpack_into(unpack_t *in, void *out, size_t size);
/* An aligned copy that the caller frees. NULL only on failure, even for no elements. */
void *unpack_array(unpack_t *in, size_t count, size_t element_size);
/* Caller frees. */
char *unpack_string(unpack_t *in);
/* Sets `failed` unless `condition` holds. Returns whether all is still well. */
bool unpack_require(unpack_t *in, bool condition);
/* Fails with "damaged <what>" if a read failed or bytes are left over. */
int unpack_finish(const unpack_t *in, const char *what, err_t *err);
