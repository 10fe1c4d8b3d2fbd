#include "sampler/local/sample/pool_file.h"

#include "cartography/base/parallel.h"

enum {
    LISTED_CONFLICTS = 5
};

typedef struct {
    pool_file_t *file;
    const char *path;
    const labeled_files_t *labeled;
    const where_t *where;
    sparse_kind_t sparse;
    const progress_t *progress;
    GMutex lock; /* guards `file` and what follows */
    reader_t *reader;
    size_t n_conflicts;
    err_t *err;
    bool failed;
} loader_t;

static void chunk_free(void *pointer)
{
    pool_chunk_t *chunk = pointer;
    strings_destroy(&chunk->ids);
    strings_destroy(&chunk->texts);
    features_destroy(&chunk->features);
    g_free(chunk->positions);
    g_free(chunk->matches);
    g_free(chunk);
}

/* The next items, and the empty chunk that holds their place. */
static items_t *take_items(loader_t *self, unsigned lane, pool_chunk_t **chunk, size_t *first)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
    items_t *items = NULL;
    self->failed = self->failed || reader_next(self->reader, &items, self->err) < 0;
    if (!items)
        return NULL;
    g_ptr_array_add(self->file->chunks, *chunk = g_new0(pool_chunk_t, 1));
    *first = self->file->n_read;
    self->file->n_read += items->n;
    size_t done, total;
    reader_position(self->reader, &done, &total);
    if (lane == 0)
        progress_report(self->progress, "reading the pool", done, total);
    return items;
}

static bool is_labeled(loader_t *self, const items_t *items, size_t i)
{
    const char *id = strings_get(items->ids, i), *text = labeled_files_text(self->labeled, id);
    if (text && strcmp(text, strings_get(items->texts, i)) != 0) {
        g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
        if (self->n_conflicts++ < LISTED_CONFLICTS)
            progress_note(self->progress,
                          "%s: line %zu: skipped, because the labeled id \"%s\" has another text",
                          self->path, items->lines[i], id);
    }
    return text != NULL;
}

static void fill_chunk(loader_t *self, pool_chunk_t *chunk, items_t *items, size_t first)
{
    uint32_t *kept = chunk->positions = g_new(uint32_t, items->n);
    chunk->matches = g_new(bool, items->n);
    size_t n = 0;
    for (size_t i = 0; i < items->n; i++) {
        if (is_labeled(self, items, i))
            continue;
        chunk->matches[n] = where_matches(self->where, strings_get(items->metadata, i));
        kept[n++] = (uint32_t)i;
    }
    bool whole = n == items->n;
    chunk->ids = whole ? g_steal_pointer(&items->ids) : strings_select(items->ids, kept, n);
    chunk->texts = whole ? g_steal_pointer(&items->texts) : strings_select(items->texts, kept, n);
    chunk->features = features_new(chunk->texts, self->sparse);
    for (size_t i = 0; i < n; i++)
        kept[i] += (uint32_t)first;
}

static void load_chunks(void *context, size_t task G_GNUC_UNUSED, unsigned lane)
{
    for (;;) {
        pool_chunk_t *chunk;
        size_t first;
        OWNED(items) *items = take_items(context, lane, &chunk, &first);
        if (!items)
            return;
        fill_chunk(context, chunk, items, first);
    }
}

pool_file_t *pool_file_read(reader_t *reader, const char *path, const labeled_files_t *labeled,
                            const where_t *where, sparse_kind_t sparse, const progress_t *progress,
                            err_t *err)
{
    OWNED(pool_file) *self = g_new0(pool_file_t, 1);
    self->chunks = g_ptr_array_new_with_free_func(chunk_free);
    loader_t loader = {self, path, labeled, where, sparse, progress, .reader = reader, .err = err};
    g_mutex_init(&loader.lock);
    parallel_for(parallel_threads(), load_chunks, &loader);
    g_mutex_clear(&loader.lock);
    if (loader.failed)
        return NULL;
    if (loader.n_conflicts > LISTED_CONFLICTS)
        progress_note(progress, "%s: so were %zu more rows; ids must be unique across the files",
                      path, loader.n_conflicts - LISTED_CONFLICTS);
    progress_notes(progress, reader_notes(reader));
    return g_steal_pointer(&self);
}

void pool_file_destroy(pool_file_t **self_p)
{
    if (*self_p)
        g_ptr_array_unref((*self_p)->chunks);
    g_clear_pointer(self_p, g_free);
}
