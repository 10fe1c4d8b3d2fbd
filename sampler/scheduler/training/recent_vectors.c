/* Two generations. When the young one is full the old one goes, but for what was used meanwhile. */
#include "sampler/scheduler/training/recent_vectors.h"

#include <string.h>

enum {
    GENERATION_BYTES = 32 << 20
};

typedef struct {
    vector_home_t home;
    float scale;
    int16_t values[];
} entry_t;

struct recent_vectors {
    GMutex lock;
    size_t value_bytes;
    GHashTable *young, *old; /* a row to its entry */
};

static GHashTable *generation_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static void clear(void *data)
{
    recent_vectors_t *self = data;
    g_hash_table_unref(self->young);
    g_hash_table_unref(self->old);
    g_mutex_clear(&self->lock);
}

recent_vectors_t *recent_vectors_of(pool_notes_t *notes, const char *encoder, uint32_t dimension)
{
    g_autofree char *key = g_strdup_printf("%u %s", dimension, encoder);
    recent_vectors_t *self = pool_notes_recall(notes, "recent vectors", key);
    if (self)
        return self;
    self = g_atomic_rc_box_new(recent_vectors_t);
    *self = (recent_vectors_t){.value_bytes = dimension * sizeof(int16_t),
                               .young = generation_new(),
                               .old = generation_new()};
    g_mutex_init(&self->lock);
    pool_notes_keep(notes, "recent vectors", key, self, clear);
    return self;
}

void recent_vectors_destroy(recent_vectors_t **self_p)
{
    if (*self_p)
        g_atomic_rc_box_release_full(g_steal_pointer(self_p), clear);
}

static void insert(recent_vectors_t *self, uint32_t row, entry_t *entry)
{
    if (g_hash_table_size(self->young) * (sizeof *entry + self->value_bytes) >= GENERATION_BYTES) {
        g_hash_table_unref(self->old);
        self->old = self->young;
        self->young = generation_new();
    }
    g_hash_table_insert(self->young, GUINT_TO_POINTER(row), entry);
}

vector_home_t recent_vectors_get(recent_vectors_t *self, uint32_t row, vectors_t *out, size_t i)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    entry_t *entry = g_hash_table_lookup(self->young, GUINT_TO_POINTER(row));
    if (!entry &&
        g_hash_table_steal_extended(self->old, GUINT_TO_POINTER(row), NULL, (void **)&entry))
        insert(self, row, entry);
    if (!entry)
        return VECTOR_ABSENT;
    out->scales[i] = entry->scale;
    memcpy(out->values + i * out->dim, entry->values, self->value_bytes);
    return entry->home;
}

void recent_vectors_put(recent_vectors_t *self, uint32_t row, const vectors_t *from, size_t i,
                        vector_home_t home)
{
    entry_t *entry = g_malloc(sizeof *entry + self->value_bytes);
    entry->home = home;
    entry->scale = from->scales[i];
    memcpy(entry->values, from->values + i * from->dim, self->value_bytes);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    insert(self, row, entry);
}
