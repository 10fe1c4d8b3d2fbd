#include "sampler/store/known_rows.h"

static bool adds_metadata(const char *given, const char *stored)
{
    if (!*given || strcmp(given, stored) == 0)
        return false;
    json_auto_t *new = json_loads(given, JSON_DECODE_INT_AS_REAL, NULL);
    json_auto_t *old = json_loads(stored, JSON_DECODE_INT_AS_REAL, NULL);
    const char *key;
    json_t *value;
    json_object_foreach (new, key, value)
        if (!json_equal(value, json_object_get(old, key)))
            return true;
    return false;
}

static bool has_other_vector(const shard_t *given, size_t i, const shard_t *stored, size_t j)
{
    size_t width = given->dimension;
    return width > 0 &&
           (width != stored->dimension ||
            memcmp((const char *)(given->vectors + i * width),
                   (const char *)(stored->vectors + j * width), width * sizeof(float)) != 0);
}

int known_rows_compare(const upload_t *upload, const shard_t *given, const uint32_t *positions,
                       const uint32_t *rows, size_t n, ignored_t *ignored, err_t *err)
{
    bool has_metadata = false;
    for (size_t j = 0; j < n; j++)
        has_metadata |= strings_length(given->metadata, positions[j]) > 0;
    if (n == 0 || (!has_metadata && given->dimension == 0))
        return 0;
    OWNED(shard) *stored =
        store_read_rows(upload->store, upload->project, rows, n, given->dimension > 0, err);
    if (!stored)
        return -1;
    for (size_t j = 0; j < n; j++) {
        ignored->metadata += adds_metadata(strings_get(given->metadata, positions[j]),
                                           strings_get(stored->metadata, j));
        ignored->vectors += has_other_vector(given, positions[j], stored, j);
    }
    return 0;
}
