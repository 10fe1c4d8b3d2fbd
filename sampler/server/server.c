#include "sampler/server/server.h"

#include "proto/log.h"
#include "sampler/console/home.h"
#include "sampler/doors/http/http.h"
#include "sampler/doors/zeromq/door.h"
#include "sampler/doors/zeromq/network_door.h"
#include "sampler/scheduler/scheduler.h"
#include "sampler/server/erasure.h"
#include "sampler/server/operations.h"
#include "sampler/server/stack/backups.h"
#include "sampler/server/stack/census.h"
#include "sampler/server/stack/local_workers.h"
#include "sampler/service/access/guard.h"

#include <glib-unix.h>
#include <glib/gstdio.h>
#include <zmq.h>

enum {
    REMOTE_REDIS_SECONDS = 10
};

const param_t server_params[] = {
    {"home", PARAM_STRING, "DIR", HOME_HELP, .env = "CARTAL_HOME"},
    {"redis", PARAM_STRING, "URL",
     "Use this Redis and start none: redis://HOST:PORT, unix://PATH or "
     "redis+sentinel://HOST:PORT,.../MASTER",
     .env = "CARTAL_REDIS"},
    {"wait_replicas", PARAM_INT, "N", "Replicas that must hold a change before it is acknowledged",
     "0", .max = 100},
    {"heartbeat_timeout", PARAM_REAL, "SECONDS",
     "Silence after which a worker or another server is taken for dead", "10", .min = 0.2,
     .max = 3600},
    {"job_timeout", PARAM_REAL, "SECONDS", "Time without progress after which a job is taken back",
     "600", .min = 0.2, .max = 1e6},
    {0},
};

typedef struct {
    char *home, *socket_name, *socket_path;
    local_redis_t *redis; /* or NULL, with --redis */
    store_t *remote_store;
    backups_t *backups;
    census_t *census;
    erasure_t *erasure;
    policy_t policy;
    service_t *service;
    guard_t *guard;
    dispatcher_t *dispatcher;
    scheduler_t *scheduler;
    void *zmq_context;
    door_t *door;
    network_door_t *network_door;
    http_t *http;
    local_workers_t *workers;
    bool stopping;
} server_t;

/* The workers go first, while the server can still hear their farewell. */
static void server_destroy(server_t **self_p)
{
    g_autofree server_t *self = g_steal_pointer(self_p);
    if (self->scheduler)
        scheduler_interrupt(self->scheduler);
    if (self->backups)
        backups_stop(self->backups);
    local_workers_destroy(&self->workers);
    if (self->scheduler)
        scheduler_stop(self->scheduler);
    if (self->erasure)
        erasure_stop(self->erasure);
    http_destroy(&self->http);
    network_door_destroy(&self->network_door);
    if (self->door)
        g_unlink(self->socket_path);
    door_destroy(&self->door);
    census_destroy(&self->census);
    service_destroy(&self->service);
    backups_destroy(&self->backups);
    erasure_destroy(&self->erasure);
    guard_destroy(&self->guard);
    scheduler_destroy(&self->scheduler);
    dispatcher_destroy(&self->dispatcher);
    store_destroy(&self->remote_store);
    local_redis_destroy(&self->redis);
    g_clear_pointer(&self->zmq_context, zmq_ctx_term);
    g_free(self->home);
    g_free(self->socket_name);
    g_free(self->socket_path);
}

/* A server with a Redis and an address of its own needs the folder only for its workers, so it
 * may run beside the folder's own server. */
static int claim_home(server_t *self, const json_t *options, err_t *err)
{
    self->home = home_path(params_string(options, "home"));
    if (home_claim(self->home, err) == 0)
        self->socket_name = g_strdup("server.sock");
    else if (err->code == ERR_CONFLICT && params_string(options, "redis") &&
             params_string(options, "bind"))
        self->socket_name = g_strdup_printf("server-%08x.sock", g_random_int());
    return self->socket_name ? 0 : -1;
}

/* Borrowed. */
static store_t *open_store(server_t *self, const json_t *options, err_t *err)
{
    store_options_t remote = {.url = params_string(options, "redis"),
                              .wait_replicas = (int)params_int(options, "wait_replicas")};
    if (!remote.url) {
        self->redis = local_redis_start(self->home, remote.wait_replicas, err);
        return self->redis ? local_redis_store(self->redis) : NULL;
    }
    self->remote_store = store_new(&remote, err);
    if (!self->remote_store || store_await(self->remote_store, REMOTE_REDIS_SECONDS, err) < 0)
        return NULL;
    return self->remote_store;
}

static int open_doors(server_t *self, const json_t *options, err_t *err)
{
    self->socket_path = home_socket(self->home, self->socket_name);
    g_autofree char *endpoint = g_strconcat("ipc://", self->socket_path, NULL);
    self->zmq_context = zmq_ctx_new();
    self->door = door_new(self->service, self->zmq_context);
    if (door_bind(self->door, endpoint, err) < 0)
        return -1;
    if (params_string(options, "bind") &&
        !(self->network_door =
              network_door_new(self->service, options, http_needs_token(options), err)))
        return -1;
    if (params_string(options, "http") && !(self->http = http_new(self->service, options, err)))
        return -1;
    return 0;
}

static int start(server_t *self, const json_t *options, err_t *err)
{
    if (network_door_check_options(options, err) < 0 || http_check_options(options, err) < 0 ||
        claim_home(self, options, err) < 0)
        return -1;
    store_t *store = open_store(self, options, err);
    if (!store)
        return -1;
    params_bind(policy_params, options, &self->policy);
    self->service = service_new(store, operation_lists, &self->policy);
    self->guard = guard_new(self->service);
    if (self->redis) {
        self->backups = backups_start(self->home, options, self->service, self->redis);
        self->census = census_start(self->home, self->service, self->redis);
    }
    dispatcher_options_t timeouts = {params_real(options, "heartbeat_timeout"),
                                     params_real(options, "job_timeout")};
    self->dispatcher = dispatcher_new(self->service, &timeouts);
    self->scheduler = scheduler_new(self->service, self->dispatcher, timeouts.heartbeat_timeout);
    self->erasure = erasure_start(self->service, self->home, self->redis != NULL);
    if (open_doors(self, options, err) < 0)
        return -1;
    self->workers = local_workers_start(self->home, self->socket_name, options, self->dispatcher,
                                        service_faults(self->service), err);
    return self->workers ? 0 : -1;
}

static gboolean on_signal(void *self)
{
    ((server_t *)self)->stopping = true;
    return G_SOURCE_CONTINUE;
}

static bool has_workers(const server_t *self, size_t n)
{
    json_auto_t *workers = dispatcher_list(self->dispatcher);
    return json_array_size(workers) >= n;
}

static json_t *describe(const server_t *self, const json_t *options)
{
    g_autofree char *home = g_filename_display_name(self->home);
    g_autofree char *endpoint = g_strdup_printf("ipc://%s/%s", home, self->socket_name);
    const char *repair = self->redis ? local_redis_note(self->redis) : NULL;
    const char *warning = repair ? repair : store_warning(service_store(self->service));
    return json_pack("{s:s, s:s, s:I, s:s*, s:s*, s:s*}", "home", home, "endpoint", endpoint,
                     "workers", params_int(options, "workers"), "bind",
                     params_string(options, "bind"), "http",
                     self->http ? http_url(self->http) : NULL, "warning", warning);
}

int server_run(const json_t *options, void (*on_ready)(void *context, const json_t *description),
               void *context, err_t *err)
{
    OWNED(server) *self = g_new0(server_t, 1);
    if (start(self, options, err) < 0)
        return -1;
    g_unix_signal_add(SIGINT, on_signal, self);
    g_unix_signal_add(SIGTERM, on_signal, self);
    while (!self->stopping && !has_workers(self, local_workers_count(options)))
        g_main_context_iteration(NULL, TRUE);

    json_auto_t *description = describe(self, options);
    const char *risk = store_warning(service_store(self->service));
    if (risk)
        log_event(LOG_LEVEL_WARNING, "redis_can_lose_labels", "{s:s}", "reason", risk);
    log_event(LOG_LEVEL_INFO, "server_started", "O", description);
    if (on_ready)
        on_ready(context, description);
    while (!self->stopping)
        g_main_context_iteration(NULL, TRUE);
    log_event(LOG_LEVEL_INFO, "server_stopping", "{}");
    return 0;
}
