#include "sampler/server/erasure.h"

#include "proto/log.h"
#include "proto/params.h"
#include "sampler/console/home.h"
#include "sampler/scheduler/training/workshop.h"
#include "sampler/server/data/inspection.h"
#include "sampler/server/data/shelf.h"
#include "sampler/server/stack/log_rewrite.h"
#include "workers/jobs/disk_cache.h"

enum {
    LOOK_SECONDS = 2
};

struct erasure {
    workshop_t *workshop;
    char *home;
    char *redis_socket; /* NULL where Redis's files are not in the home */
    unsigned timer;
    GThread *thread; /* of a look in the background, or NULL */
    int stopping;    /* atomic */

    GMutex lock;        /* held for a purge, and for what follows */
    json_t *done_up_to; /* the time of the last erasure that this server has dealt with, or NULL */
    bool missed_worker; /* in the last purge */
};

static int forget_project(erasure_t *self, const char *project, err_t *err)
{
    json_auto_t *params = json_pack("{s:s}", "project", project);
    job_request_t request = {.kind = "forget", .project = project, .params = params};
    err_t missed;
    if (dispatcher_run_everywhere(self->workshop->dispatcher, &request, &missed) < 0) {
        log_event(LOG_LEVEL_WARNING, "worker_did_not_forget", "{s:s}", "error", missed.message);
        self->missed_worker = true;
    }
    /* Also where the home's workers are not running. */
    g_autofree char *cache = g_build_filename(self->home, "features", NULL);
    return disk_cache_forget(cache, project, err) < 0 ? -1 : shelf_forget(self->home, project, err);
}

static int purge_page(erasure_t *self, const json_t *page, err_t *err)
{
    store_t *store = self->workshop->store;
    json_auto_t *emptied = store_ask(store, "empty_trash", NULL, NULL, err);
    if (!emptied)
        return -1;
    workshop_forget(self->workshop);
    self->missed_worker = false;
    const json_t *projects = json_object_get(page, "projects");
    for (size_t i = 0; i < json_array_size(projects); i++)
        if (forget_project(self, json_string_value(json_array_get(projects, i)), err) < 0)
            return -1;
    if (self->redis_socket && log_rewrite(self->home, self->redis_socket, &self->stopping, err) < 0)
        return -1;
    if (g_atomic_int_get(&self->stopping))
        return err_set(err, ERR_UNAVAILABLE, "the server is stopping");
    json_t *args = json_pack("{s:O}", "latest", json_object_get(page, "latest"));
    json_auto_t *noted = store_ask(store, "erasures_purged", NULL, args, err);
    return noted ? 0 : -1;
}

/* Of every erasure so far. Those that come while one purge runs share the next. */
static int purge(erasure_t *self, err_t *err)
{
    for (bool has_more = true; has_more;) {
        json_t *args = json_pack("{s:O*}", "after", self->done_up_to);
        json_auto_t *page = store_ask(self->workshop->store, "erasures", NULL, args, err);
        if (!page ||
            (json_array_size(json_object_get(page, "projects")) && purge_page(self, page, err) < 0))
            return -1;
        json_decref(self->done_up_to);
        self->done_up_to = json_incref(json_object_get(page, "latest"));
        has_more = params_flag(page, "has_more");
    }
    return 0;
}

static void note_limits(const erasure_t *self, json_t *result)
{
    const char *earlier = params_string(result, "notice");
    g_autoptr(GString) text = g_string_new(earlier);
    g_string_append_printf(text, "%sout of reach are the backups and exports that you have made",
                           earlier ? "; " : "");
    g_autofree char *repairs = g_build_filename(self->home, BEFORE_REPAIR_FOLDER, NULL);
    if (!self->redis_socket)
        g_string_append(text, ", and your Redis's files until it writes them anew (BGREWRITEAOF)");
    else if (g_file_test(repairs, G_FILE_TEST_EXISTS))
        g_string_append(
            text, ", and the copies of damaged files in the home's " BEFORE_REPAIR_FOLDER "/");
    if (self->missed_worker)
        g_string_append(text, ", and the cache of a worker that did not answer");
    json_object_set_new(result, "notice", json_string(text->str));
}

static int finish_call(void *erasure, json_t *result, err_t *err)
{
    erasure_t *self = erasure;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (purge(self, err) < 0)
        return err_prefix(err, "the data is gone from the project, but not yet from every file, "
                               "and the server keeps trying");
    note_limits(self, result);
    return 0;
}

static gboolean on_looked(void *erasure)
{
    g_thread_join(g_steal_pointer(&((erasure_t *)erasure)->thread));
    return G_SOURCE_REMOVE;
}

static void *run(void *erasure)
{
    erasure_t *self = erasure;
    err_t err;
    g_mutex_lock(&self->lock);
    if (purge(self, &err) < 0 && err.code != ERR_UNAVAILABLE)
        log_event(LOG_LEVEL_WARNING, "erasure_unfinished", "{s:s}", "error", err.message);
    g_mutex_unlock(&self->lock);
    g_idle_add_full(G_PRIORITY_DEFAULT, on_looked, self, NULL);
    return NULL;
}

static gboolean look(void *erasure)
{
    erasure_t *self = erasure;
    if (!self->thread)
        self->thread = g_thread_new("erasure", run, self);
    return G_SOURCE_CONTINUE;
}

erasure_t *erasure_start(service_t *service, const char *home, bool has_own_redis)
{
    erasure_t *self = g_new(erasure_t, 1);
    *self = (erasure_t){.workshop = service_part(service, "workshop"),
                        .home = g_strdup(home),
                        .redis_socket = has_own_redis ? home_socket(home, "redis.sock") : NULL};
    g_mutex_init(&self->lock);
    service_set_eraser(service, finish_call, self);
    self->timer = g_timeout_add_seconds(LOOK_SECONDS, look, self);
    look(self);
    return self;
}

void erasure_stop(erasure_t *self)
{
    g_clear_handle_id(&self->timer, g_source_remove);
    g_atomic_int_set(&self->stopping, true);
    while (self->thread)
        g_main_context_iteration(NULL, TRUE);
}

void erasure_destroy(erasure_t **self_p)
{
    g_autofree erasure_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    json_decref(self->done_up_to);
    g_mutex_clear(&self->lock);
    g_free(self->home);
    g_free(self->redis_socket);
}
