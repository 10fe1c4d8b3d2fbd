#include "sampler/scheduler/training/pool_notes.h"

pool_notes_t *pool_notes_new(const char *uid)
{
    pool_notes_t *self = g_atomic_rc_box_new0(pool_notes_t);
    self->uid = g_strdup(uid);
    self->texts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_mutex_init(&self->lock);

    g_mutex_init(&self->model_lock);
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

    round_model_destroy(&self->model);
    g_mutex_clear(&self->lock);

    g_mutex_clear(&self->model_lock);
}

void pool_notes_destroy(pool_notes_t **self_p)
{
    if (*self_p)
        g_atomic_rc_box_release_full(g_steal_pointer(self_p), clear);
}

void pool_notes_keep_model(pool_notes_t *self, round_model_t *model)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->model_lock);
    if (self->model && self->model->round >= model->round)
        return;
    round_model_destroy(&self->model);
    self->model = round_model_ref(model);
}

round_model_t *pool_notes_model(pool_notes_t *self, int64_t round)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->model_lock);
    return self->model && self->model->round >= round ? round_model_ref(self->model) : NULL;
}
