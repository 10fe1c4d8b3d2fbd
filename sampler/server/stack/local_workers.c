#include "sampler/server/stack/local_workers.h"

#include "cartography/base/parallel.h"
#include "sampler/server/stack/child.h"
#include "sampler/server/stack/served_models.h"

#include <signal.h>

struct local_workers {
    size_t n;
    child_t **children;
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

local_workers_t *local_workers_start(const char *home, const char *socket_name,
                                     const json_t *options,
                                     void (*on_exit)(void *context, const char *name),
                                     void *context, err_t *err)
{
    int n = (int)params_int(options, "workers"), shares = MAX(n, 1);
    /* Opened here too, so that a bad file stops the start and not the worker, over and over. */
    g_autoptr(GHashTable) models = served_models_open(json_object_get(options, "model"), err);
    if (!models)
        return NULL;
    OWNED(local_workers) *self = g_new0(local_workers_t, 1);
    self->children = g_new0(child_t *, (size_t)n + 1);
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
        child_options_t child = {name,   (const char *const *)argv, home, SIGKILL, 0, on_exit,
                                 context};
        if (!(self->children[self->n] = child_start(&child, err)))
            return NULL;
        self->n++;
    }
    return g_steal_pointer(&self);
}

void local_workers_destroy(local_workers_t **self_p)
{
    local_workers_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    for (size_t i = 0; i < self->n; i++)
        child_ask_to_stop(self->children[i]);
    for (size_t i = 0; i < self->n; i++)
        child_destroy(&self->children[i]);
    g_free(self->children);
    g_free(self);
}
