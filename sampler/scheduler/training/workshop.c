#include "sampler/scheduler/training/workshop.h"

enum {
    MOST_NOTES = 16
};

workshop_t *workshop_new(service_t *service, dispatcher_t *dispatcher)
{
    workshop_t *self = g_new(workshop_t, 1);
    *self = (workshop_t){.store = service_store(service),
                         .dispatcher = dispatcher,
                         .policy = service_policy(service),
                         .threads = g_hash_table_new(g_str_hash, g_str_equal),
                         .parcels = g_hash_table_new(g_str_hash, g_str_equal)};
    g_mutex_init(&self->lock);
    service_attach(service, "workshop", self);
    return self;
}

void workshop_stop(workshop_t *self)
{
    g_mutex_lock(&self->lock);
    self->stopped = true;
    g_mutex_unlock(&self->lock);
}

bool workshop_is_busy(workshop_t *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return g_hash_table_size(self->threads) > 0;
}

void workshop_destroy(workshop_t **self_p)
{
    g_autofree workshop_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    for (pool_notes_t *notes; (notes = g_queue_pop_head(&self->notes));)
        pool_notes_destroy(&notes);
    g_hash_table_unref(self->threads);
    g_hash_table_unref(self->parcels);
    g_mutex_clear(&self->lock);
}

typedef struct {
    workshop_t *workshop;
    char *name;
    void (*work)(void *data);
    void *data;
    GDestroyNotify release;
    GThread *thread;
} background_t;

static gboolean join_background(void *data)
{
    background_t *self = data;
    g_mutex_lock(&self->workshop->lock);
    g_hash_table_remove(self->workshop->threads, self->name);
    g_mutex_unlock(&self->workshop->lock);
    g_thread_join(self->thread);
    self->release(self->data);
    g_free(self->name);
    g_free(self);
    return G_SOURCE_REMOVE;
}

static void *run_background(void *data)
{
    background_t *self = data;
    self->work(self->data);
    g_idle_add_full(G_PRIORITY_DEFAULT, join_background, self, NULL);
    return NULL;
}

bool workshop_background(workshop_t *self, const char *name, void (*work)(void *data), void *data,
                         GDestroyNotify release)
{
    g_mutex_lock(&self->lock);
    bool start = !self->stopped && !g_hash_table_contains(self->threads, name);
    if (start) {
        background_t *task = g_new(background_t, 1);
        *task = (background_t){self, g_strdup(name), work, data, release};
        g_hash_table_add(self->threads, task->name);
        task->thread = g_thread_new("scheduler", run_background, task);
    }
    g_mutex_unlock(&self->lock);
    if (!start)
        release(data);
    return start;
}

static int compare_uid(const void *notes, const void *uid)
{
    return strcmp(((const pool_notes_t *)notes)->uid, uid);
}

pool_notes_t *workshop_notes(workshop_t *self, const char *uid)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    GList *link = g_queue_find_custom(&self->notes, uid, compare_uid);
    pool_notes_t *notes = link ? link->data : pool_notes_new(uid);
    g_queue_remove(&self->notes, notes);
    g_queue_push_head(&self->notes, notes);
    OWNED(pool_notes) *oldest =
        self->notes.length > MOST_NOTES ? g_queue_pop_tail(&self->notes) : NULL;
    return pool_notes_ref(notes);
}

errand_t errand_of(const call_t *call)
{
    return (errand_t){.workshop = service_part(call->service, "workshop"),
                      .project = call->project};
}

job_request_t errand_request(const errand_t *self, const char *kind, json_t *params)
{
    return (job_request_t){.kind = kind,
                           .project = self->project,
                           .params = params,
                           .inputs = frames_new(),
                           .progress = self->progress,
                           .canceled = self->canceled};
}

void job_request_clear(job_request_t *self)
{
    json_decref(self->params);
    g_clear_pointer(&self->inputs, g_ptr_array_unref);
}

void workshop_forget(workshop_t *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    for (pool_notes_t *notes; (notes = g_queue_pop_head(&self->notes));)
        pool_notes_destroy(&notes);
}
