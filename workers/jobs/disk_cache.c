#include "workers/jobs/disk_cache.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdatomic.h>
#include <utime.h>
#include <xxhash.h>

#define SUFFIX ".features"

enum {
    PRUNES_PER_SIZE = 16
};

struct disk_cache {
    char *folder;
    size_t size;
    atomic_size_t written; /* since the last pruning */
};

disk_cache_t *disk_cache_new(const char *folder, size_t size)
{
    disk_cache_t *self = g_new0(disk_cache_t, 1);
    self->folder = g_strdup(folder);
    self->size = size;
    self->written = size;
    disk_cache_prune(self);
    return self;
}

void disk_cache_destroy(disk_cache_t **self_p)
{
    disk_cache_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->folder);
    g_free(self);
}

/* What the names of a project's files start with. Caller frees. */
static char *stem_of(const char *project, size_t length)
{
    g_autofree char *hash =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, project, (gssize)length);
    return g_strdup_printf("%.16s_", hash);
}

/* A name comes from the server, so it is hashed and cannot lead out of the folder. */
static char *path_of(const disk_cache_t *self, const char *name)
{
    g_autofree char *stem = stem_of(name, strcspn(name, "/"));
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    return g_strdup_printf("%s/%s%.32s-%d" SUFFIX, self->folder, stem, hash, FEATURES_VERSION);
}

int disk_cache_forget(const char *folder, const char *project, err_t *err)
{
    g_autofree char *stem = stem_of(project, strlen(project));
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        /* Earlier releases wrote no stem, so their files may be any project's. */
        if (!g_str_has_suffix(name, SUFFIX) || (strchr(name, '_') && !g_str_has_prefix(name, stem)))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_unlink(path) < 0 && errno != ENOENT)
            return err_set(err, ERR_SYSTEM, "cannot remove %s: %s", path, g_strerror(errno));
    }
    return 0;
}

const char *disk_cache_folder(const disk_cache_t *self)
{
    return self->folder;
}

/* A file is the checksum of the rest, then features_pack's bytes. */
features_t *disk_cache_read(const disk_cache_t *self, const char *name)
{
    g_autofree char *path = path_of(self, name);
    g_autofree char *bytes = NULL;
    size_t size;
    if (!self->size || !g_file_get_contents(path, &bytes, &size, NULL))
        return NULL;
    g_utime(path, NULL);
    unpack_t in = unpack_start(bytes, size);
    uint64_t checksum = unpack_u64(&in);
    return !in.failed && checksum == XXH3_64bits(in.next, in.left) ? features_unpack(&in) : NULL;
}

void disk_cache_write(disk_cache_t *self, const char *name, const features_t *features)
{
    if (!self->size || g_mkdir_with_parents(self->folder, 0700) < 0)
        return;
    g_autoptr(GByteArray) out = g_byte_array_sized_new((unsigned)features_size(features));
    uint64_t checksum = 0;
    pack_u64(out, checksum);
    features_pack(features, out);
    checksum = XXH3_64bits(out->data + sizeof checksum, out->len - sizeof checksum);
    memcpy(out->data, &checksum, sizeof checksum);
    /* Neither atomic nor synced: the checksum tells a half-written file. */
    g_autofree char *path = path_of(self, name);
    g_unlink(path);
    if (!g_file_set_contents_full(path, (char *)out->data, out->len, G_FILE_SET_CONTENTS_NONE, 0600,
                                  NULL))
        g_unlink(path);
    self->written += out->len;
}

typedef struct {
    char *path;
    size_t size;
    time_t used;
} cached_file_t;

static int newest_first(const void *a, const void *b)
{
    time_t first = ((const cached_file_t *)a)->used, second = ((const cached_file_t *)b)->used;
    return (first < second) - (first > second);
}

void disk_cache_prune(disk_cache_t *self)
{
    if (self->written <= self->size / PRUNES_PER_SIZE)
        return;
    self->written = 0;
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(cached_file_t));
    g_autoptr(GStringChunk) paths = g_string_chunk_new(4096);
    g_autoptr(GDir) folder = g_dir_open(self->folder, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(self->folder, name, NULL);
        GStatBuf status;
        if (!g_str_has_suffix(name, SUFFIX) || g_stat(path, &status) < 0)
            continue;
        cached_file_t file = {g_string_chunk_insert(paths, path), (size_t)status.st_size,
                              status.st_mtime};
        g_array_append_val(files, file);
    }
    g_array_sort(files, newest_first);
    size_t total = 0;
    for (unsigned i = 0; i < files->len; i++) {
        const cached_file_t *file = &g_array_index(files, cached_file_t, i);
        total += file->size;
        if (total > self->size)
            g_unlink(file->path);
    }
}
