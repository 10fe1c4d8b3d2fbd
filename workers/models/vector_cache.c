/* The file is a ring, in which the newest vector replaces the oldest:
 *
 *   u64              how many were ever written
 *   u64[capacity]    for each place, half of its text's 128-bit hash
 *   then each place  a checksum of the rest, seeded by the other half; the f32 scale; the values
 *
 * Writers take turns under a lock. Readers need none, for the checksum tells a place that is half
 * written or has been reused. */
#include "workers/models/vector_cache.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

#define SUFFIX ".vectors"

enum {
    MOST_BYTES = 1 << 30,
    MOST_PLACES = 1 << 21,
    KEPT_SECONDS = 30 * 24 * 3600,                 /* of a file that nothing has opened */
    HEAD_BYTES = sizeof(uint64_t) + sizeof(float), /* of a place */
};

struct vector_cache {
    int fd;
    uint32_t dim;
    size_t capacity, place_bytes;
    GHashTable *places; /* a key to its place, plus one */
};

static char *cache_folder(void)
{
    const char *named = g_getenv("CARTAL_VECTOR_CACHE");
    return named ? g_strdup(named)
                 : g_build_filename(g_get_user_cache_dir(), "cartal", "vectors", NULL);
}

static vectors_t *embed(const encoder_t *encoder, const strings_t *texts,
                        const progress_t *progress, err_t *err)
{
    g_autofree float *values = encoder_embed(encoder, texts, progress, err);
    return values ? vectors_new(values, texts->n, (uint32_t)encoder_dimension(encoder)) : NULL;
}

/* Another CPU or release may round otherwise, and picks must not depend on what is cached. So the
 * name has a hash of one text's vector. Caller frees. */
static char *file_name(const encoder_t *encoder)
{
    OWNED(strings) *probe = strings_of((const char *[]){"Is it the same as the last time?", NULL});
    g_autofree float *values = encoder_embed(encoder, probe, NULL, &(err_t){0});
    if (!values)
        return NULL;
    uint64_t hash = XXH3_64bits(values, encoder_dimension(encoder) * sizeof *values);
    return g_strdup_printf("%s-%016" PRIx64 SUFFIX, encoder_identity(encoder), hash);
}

static void remove_unused(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GStatBuf status;
        if (g_regex_match_simple("^[a-z0-9-]+-[0-9a-f]{16}\\" SUFFIX "$", name, 0, 0) &&
            g_stat(path, &status) == 0 && status.st_mtime + KEPT_SECONDS < time(NULL))
            g_unlink(path);
    }
}

static off_t key_offset(size_t place)
{
    return (off_t)((1 + place) * sizeof(uint64_t));
}

static off_t place_offset(const vector_cache_t *self, size_t place)
{
    return key_offset(self->capacity) + (off_t)(place * self->place_bytes);
}

static uint64_t read_count(const vector_cache_t *self)
{
    uint64_t count;
    return pread(self->fd, &count, sizeof count, 0) == sizeof count ? count : 0;
}

/* From the oldest to the newest, so that a vector that was written again is the one found. */
static void read_keys(vector_cache_t *self)
{
    uint64_t count = read_count(self);
    size_t n = MIN(count, self->capacity);
    g_autofree uint64_t *keys = g_new0(uint64_t, n + 1);
    if (pread(self->fd, keys, n * sizeof *keys, key_offset(0)) < 0)
        return;
    for (uint64_t i = count - n; i < count; i++) {
        size_t place = i % self->capacity;
        g_hash_table_insert(self->places, GSIZE_TO_POINTER(keys[place]),
                            GSIZE_TO_POINTER(place + 1));
    }
}

vector_cache_t *vector_cache_open(const encoder_t *encoder)
{
    g_autofree char *folder = cache_folder();
    g_autofree char *name = *folder ? file_name(encoder) : NULL;
    if (!name || g_mkdir_with_parents(folder, 0700) < 0)
        return NULL;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return NULL;
    g_utime(path, NULL);
    remove_unused(folder);
    vector_cache_t *self = g_new(vector_cache_t, 1);
    *self = (vector_cache_t){.fd = fd,
                             .dim = (uint32_t)encoder_dimension(encoder),
                             .places = g_hash_table_new(NULL, NULL)};
    self->place_bytes = HEAD_BYTES + self->dim * sizeof(int16_t);
    self->capacity = MIN(MOST_BYTES / (self->place_bytes + sizeof(uint64_t)), MOST_PLACES);
    read_keys(self);
    return self;
}

void vector_cache_destroy(vector_cache_t **self_p)
{
    g_autofree vector_cache_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    close(self->fd);
    g_hash_table_unref(self->places);
}

static XXH128_hash_t hash_of(const strings_t *texts, size_t i)
{
    return XXH3_128bits(strings_get(texts, i), strings_length(texts, i));
}

static uint64_t checksum_of(const vector_cache_t *self, const uint8_t *place, XXH128_hash_t hash)
{
    return XXH3_64bits_withSeed(place + sizeof(uint64_t), self->place_bytes - sizeof(uint64_t),
                                hash.high64);
}

/* Adds the vector to `found` if the file has it. `scratch` holds a place. */
static bool look_up(const vector_cache_t *self, XXH128_hash_t hash, uint8_t *scratch,
                    vectors_t *found)
{
    size_t place =
        GPOINTER_TO_SIZE(g_hash_table_lookup(self->places, GSIZE_TO_POINTER(hash.low64)));
    if (!place || pread(self->fd, scratch, self->place_bytes, place_offset(self, place - 1)) !=
                      (ssize_t)self->place_bytes)
        return false;
    uint64_t checksum = checksum_of(self, scratch, hash);
    if (memcmp(scratch, &checksum, sizeof checksum) != 0)
        return false;
    vectors_t one = {.n = 1,
                     .dim = self->dim,
                     .scales = (float *)(void *)(scratch + sizeof checksum),
                     .values = (int16_t *)(void *)(scratch + HEAD_BYTES)};
    vectors_add(found, &one, 0);
    return true;
}

static void keep(vector_cache_t *self, const strings_t *texts, const vectors_t *vectors)
{
    if (texts->n == 0 || flock(self->fd, LOCK_EX) < 0)
        return;
    uint64_t count = read_count(self);
    g_autofree uint8_t *bytes = g_malloc(self->place_bytes);
    for (size_t i = 0; i < texts->n; i++, count++) {
        XXH128_hash_t hash = hash_of(texts, i);
        memcpy(bytes + sizeof(uint64_t), &vectors->scales[i], sizeof(float));
        memcpy(bytes + HEAD_BYTES, vectors->values + i * self->dim, self->place_bytes - HEAD_BYTES);
        uint64_t checksum = checksum_of(self, bytes, hash);
        memcpy(bytes, &checksum, sizeof checksum);
        size_t place = count % self->capacity;
        if (pwrite(self->fd, bytes, self->place_bytes, place_offset(self, place)) < 0 ||
            pwrite(self->fd, &hash.low64, sizeof hash.low64, key_offset(place)) < 0)
            break;
        g_hash_table_insert(self->places, GSIZE_TO_POINTER(hash.low64),
                            GSIZE_TO_POINTER(place + 1));
    }
    ssize_t written G_GNUC_UNUSED = pwrite(self->fd, &count, sizeof count, 0);
    flock(self->fd, LOCK_UN);
}

vectors_t *vector_cache_embed(vector_cache_t *self, const encoder_t *encoder,
                              const strings_t *texts, const progress_t *progress, err_t *err)
{
    if (!self)
        return embed(encoder, texts, progress, err);
    OWNED(vectors) *found = vectors_new(NULL, 0, self->dim);
    OWNED(strings) *missing = strings_new();
    g_autofree bool *is_found = g_new(bool, texts->n + 1);
    g_autofree uint8_t *scratch = g_malloc(self->place_bytes);
    for (size_t i = 0; i < texts->n; i++)
        if (!(is_found[i] = look_up(self, hash_of(texts, i), scratch, found)))
            strings_add_bytes(missing, strings_get(texts, i), strings_length(texts, i));
    if (missing->n == 0)
        return g_steal_pointer(&found);
    OWNED(vectors) *made = embed(encoder, missing, progress, err);
    if (!made)
        return NULL;
    keep(self, missing, made);
    vectors_t *all = vectors_new(NULL, 0, self->dim);
    for (size_t i = 0, n_found = 0, n_made = 0; i < texts->n; i++)
        vectors_add(all, is_found[i] ? found : made, is_found[i] ? n_found++ : n_made++);
    return all;
}
