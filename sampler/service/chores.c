#include "sampler/service/chores.h"

#include "proto/params.h"

enum {
    PAUSE_SECONDS = 5
};

/* The key in the reply of `chores` that calls for each function. */
static const char *const kinds[][2] = {
    {"trash", "empty_trash"}, {"imports", "finish_imports"}, {"edits", "finish_edits"}};

struct chores {
    store_t *store;
    unsigned timer;
    /* A function goes on until all is done, so a second call of it would only crowd Redis. */
    bool running[G_N_ELEMENTS(kinds)];
};

static void on_finished(void *running, store_reply_t *reply G_GNUC_UNUSED,
                        const err_t *failure G_GNUC_UNUSED)
{
    *(bool *)running = false;
}

static void on_listed(void *chores, store_reply_t *reply, const err_t *failure G_GNUC_UNUSED)
{
    chores_t *self = chores;
    for (size_t i = 0; reply && i < G_N_ELEMENTS(kinds); i++)
        if (params_flag(reply->result, kinds[i][0]) && !self->running[i]) {
            self->running[i] = true;
            store_start(self->store, &(store_call_t){kinds[i][1]}, on_finished, &self->running[i]);
        }
}

static gboolean look(void *chores)
{
    chores_t *self = chores;
    store_start(self->store, &(store_call_t){"chores"}, on_listed, self);
    return G_SOURCE_CONTINUE;
}

chores_t *chores_new(store_t *store)
{
    chores_t *self = g_new0(chores_t, 1);
    self->store = store;
    self->timer = g_timeout_add_seconds(PAUSE_SECONDS, look, self);
    look(self); /* an edit that a crash has cut short keeps its project waiting */
    return self;
}

void chores_destroy(chores_t **self_p)
{
    g_autofree chores_t *self = g_steal_pointer(self_p);
    if (self)
        g_source_remove(self->timer);
}
