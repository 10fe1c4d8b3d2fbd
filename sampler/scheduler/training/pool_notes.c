#include "sampler/scheduler/training/pool_notes.h"

typedef struct {
    char *key;
    void *object;
    GDestroyNotify clear;
} memo_t;

static void memo_free(void *data)
{
    g_autofree memo_t *self = data;
    g_free(self->key);
    g_atomic_rc_box_release_full(self->object, self->clear);
}

pool_notes_t *pool_notes_new(const char *uid)
{
    pool_notes_t *self = g_atomic_rc_box_new0(pool_notes_t);
    self->uid = g_strdup(uid);
    self->texts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_mutex_init(&self->lock);

    g_mutex_init(&self->predict_lock);
    g_mutex_init(&self->memo_lock);
    self->memos = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, memo_free);
    return self;
}

pool_notes_t *pool_notes_ref(pool_notes_t *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void clear(void *data)
{
    pool_notes_t *self = data;
    g_free(self->uid);
    doc_counts_destroy(&self->counts);
    space_destroy(&self->space);
    g_bytes_unref(self->packed_space);
    g_free(self->space_name);
    g_hash_table_unref(self->texts);
    eligibility_destroy(&self->eligibility);

    g_hash_table_unref(self->memos);
    g_mutex_clear(&self->lock);

    g_mutex_clear(&self->predict_lock);
    g_mutex_clear(&self->memo_lock);
}

void pool_notes_destroy(pool_notes_t **self_p)
{
    if (*self_p)
        g_atomic_rc_box_release_full(g_steal_pointer(self_p), clear);
}

void pool_notes_keep(pool_notes_t *self, const char *kind, const char *key, void *object,
                     GDestroyNotify clear_object)
{
    memo_t *memo = g_new(memo_t, 1);
    *memo = (memo_t){
        .key = g_strdup(key), .object = g_atomic_rc_box_acquire(object), .clear = clear_object};
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->memo_lock);
    g_hash_table_insert(self->memos, (char *)kind, memo);
}

void *pool_notes_recall(pool_notes_t *self, const char *kind, const char *key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->memo_lock);
    const memo_t *memo = g_hash_table_lookup(self->memos, kind);
    return memo && (!key || g_str_equal(key, memo->key)) ? g_atomic_rc_box_acquire(memo->object)
                                                         : NULL;
}
