#include "sampler/server/stack/local_workers.h"

#include "cartography/base/parallel.h"
#include "sampler/server/stack/child.h"
#include "sampler/server/stack/served_models.h"

#include <signal.h>

enum {
    ROLL_CALL_MS = 200,
    MISSED_CALLS = 2, /* a worker that was only late is back by the second */
};

typedef struct {
    local_workers_t *all;
    char *name;
    child_t *child;
    bool has_joined; /* in its present run */
    int64_t missed;  /* roll calls in a row */
} worker_t;

struct local_workers {
    size_t n;
    worker_t *workers;
    dispatcher_t *dispatcher;
    faults_t *faults;
    int64_t calls_to_join; /* that a new worker may miss, since it may have a model to load */
    unsigned timer;
};

const param_t local_worker_params[] = {
    {"workers", PARAM_INT, "N", "Workers to run, which share the cores", "1", .max = 256},
    {"worker_memory", PARAM_INT, "MB", "Their memory budget, together", "4096", .max = 1e8},
    {"worker_nice", PARAM_INT, "N", "How far below the server's their priority is", "10", .max = 19,
     .env = "CARTAL_WORKER_NICE"},
    {"model", PARAM_STRINGS, "FILE",
     "Serve this model from `cartal train`, in one more worker; may be repeated"},
    {0},
};

size_t local_workers_count(const json_t *options)
{
    return (size_t)params_int(options, "workers") + (json_object_get(options, "model") != NULL);
}

static void add_models(GStrvBuilder *builder, const json_t *paths)
{
    for (size_t i = 0; i < json_array_size(paths); i++) {
        g_autofree char *path =
            g_canonicalize_filename(json_string_value(json_array_get(paths, i)), NULL);
        g_strv_builder_add_many(builder, "--model", path, NULL);
    }
}

static void on_exit_of(void *worker, int wait_status G_GNUC_UNUSED)
{
    worker_t *self = worker;
    self->has_joined = false;
    self->missed = 0;
    dispatcher_worker_died(self->all->dispatcher, self->name);
}

static bool is_listed(const json_t *list, const char *name)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (g_str_equal(params_string(json_array_get(list, i), "name"), name))
            return true;
    return false;
}

static void replace(worker_t *self)
{
    g_autofree char *detail = g_strdup_printf("worker %s is stuck, and is replaced", self->name);
    faults_note(self->all->faults, FAULT_WORKER_STUCK, detail);
    child_signal(self->child, SIGKILL);
}

static gboolean call_roll(void *local_workers)
{
    local_workers_t *self = local_workers;
    json_auto_t *list = dispatcher_list(self->dispatcher);
    for (worker_t *worker = self->workers; worker < self->workers + self->n; worker++) {
        bool present = is_listed(list, worker->name);
        worker->has_joined |= present;
        worker->missed = present ? 0 : worker->missed + 1;
        if (worker->missed == (worker->has_joined ? MISSED_CALLS : self->calls_to_join))
            replace(worker);
    }
    return G_SOURCE_CONTINUE;
}

local_workers_t *local_workers_start(const char *home, const char *socket_name,
                                     const json_t *options, dispatcher_t *dispatcher,
                                     faults_t *faults, err_t *err)
{
    int n = (int)params_int(options, "workers"), shares = MAX(n, 1);
    /* Opened here too, so that a bad file stops the start and not the worker, over and over. */
    g_autoptr(GHashTable) models = served_models_open(json_object_get(options, "model"), err);
    if (!models)
        return NULL;
    OWNED(local_workers) *self = g_new0(local_workers_t, 1);
    self->workers = g_new0(worker_t, (size_t)n + 1);
    self->dispatcher = dispatcher;
    self->faults = faults;
    self->calls_to_join =
        (int64_t)(MAX(params_real(options, "job_timeout"), 60) * 1000 / ROLL_CALL_MS);
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    /* Paths are relative to the folder, since a socket's may not be long. The credentials are
     * removed, since the environment's are meant for another server. */
    g_autofree char *settings = g_strdup_printf(
        "worker --connect=ipc://%s --cache=features --threads=%d --memory=%d --nice=%d",
        socket_name, MAX((int)parallel_threads() / shares, 1),
        (int)params_int(options, "worker_memory") / shares,
        (int)params_int(options, "worker_nice"));
    g_auto(GStrv) words = g_strsplit(settings, " ", -1);
    for (int i = 0; i < (int)local_workers_count(options); i++) {
        g_autofree char *name =
            i < n ? g_strdup_printf("local-%d", i + 1) : g_strdup("local-models");
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        g_strv_builder_add_many(builder, "env", "-u", "CARTAL_TOKEN", "-u", "CARTAL_SERVER_KEY",
                                "-u", "CARTAL_CURVE_KEY", program, NULL);
        g_strv_builder_addv(builder, (const char **)words);
        g_strv_builder_add_many(builder, "--name", name, NULL);
        if (i == n)
            add_models(builder, json_object_get(options, "model"));
        g_auto(GStrv) argv = g_strv_builder_end(builder);
        worker_t *worker = &self->workers[self->n];
        child_options_t child = {.name = name,
                                 .argv = (const char *const *)argv,
                                 .folder = home,
                                 .orphan_signal = SIGKILL,
                                 .on_exit = on_exit_of,
                                 .context = worker};
        if (!(worker->child = child_start(&child, err)))
            return NULL;
        worker->all = self;
        worker->name = g_steal_pointer(&name);
        self->n++;
    }
    if (self->n > 0)
        self->timer = g_timeout_add(ROLL_CALL_MS, call_roll, self);
    return g_steal_pointer(&self);
}

void local_workers_destroy(local_workers_t **self_p)
{
    local_workers_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_clear_handle_id(&self->timer, g_source_remove);
    for (size_t i = 0; i < self->n; i++)
        child_ask_to_stop(self->workers[i].child);
    for (size_t i = 0; i < self->n; i++) {
        child_destroy(&self->workers[i].child);
        g_free(self->workers[i].name);
    }
    g_free(self->workers);
    g_free(self);
}
