#include "sampler/server/server.h"

#include "proto/log.h"
#include "sampler/console/home.h"
#include "sampler/doors/http/http.h"
#include "sampler/doors/zeromq/door.h"
#include "sampler/doors/zeromq/network_door.h"
#include "sampler/scheduler/scheduler.h"
#include "sampler/server/operations.h"
#include "sampler/server/stack/local_redis.h"
#include "sampler/server/stack/local_workers.h"
#include "sampler/service/access/guard.h"

#include <glib-unix.h>
#include <glib/gstdio.h>
#include <zmq.h>

enum {
    REMOTE_REDIS_SECONDS = 10,
    LOCAL_REDIS_SECONDS = 3600, /* it may have a long log to load */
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
    local_redis_t *redis;
    store_t *store;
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
    local_workers_destroy(&self->workers);
    if (self->scheduler)
        scheduler_stop(self->scheduler);
    http_destroy(&self->http);
    network_door_destroy(&self->network_door);
    if (self->door)
        g_unlink(self->socket_path);
    door_destroy(&self->door);
    service_destroy(&self->service);
    guard_destroy(&self->guard);
    scheduler_destroy(&self->scheduler);
    dispatcher_destroy(&self->dispatcher);
    store_destroy(&self->store);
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

static int open_store(server_t *self, const json_t *options, err_t *err)
{
    const char *url = params_string(options, "redis");
    if (!url && !(self->redis = local_redis_start(self->home, err)))
        return -1;
    store_options_t store = {url ? url : local_redis_url(self->redis),
                             (int)params_int(options, "wait_replicas")};
    self->store = store_new(&store, err);
    return self->store
               ? store_await(self->store, url ? REMOTE_REDIS_SECONDS : LOCAL_REDIS_SECONDS, err)
               : -1;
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
        claim_home(self, options, err) < 0 || open_store(self, options, err) < 0)
        return -1;
    params_bind(policy_params, options, &self->policy);
    self->service = service_new(self->store, operation_lists, &self->policy);
    self->guard = guard_new(self->service);
    dispatcher_options_t timeouts = {params_real(options, "heartbeat_timeout"),
                                     params_real(options, "job_timeout")};
    self->dispatcher = dispatcher_new(self->service, &timeouts);
    self->scheduler = scheduler_new(self->service, self->dispatcher, timeouts.heartbeat_timeout);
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
    return json_pack(
        "{s:s, s:s, s:I, s:s*, s:s*, s:s*}", "home", home, "endpoint", endpoint, "workers",
        params_int(options, "workers"), "bind", params_string(options, "bind"), "http",
        self->http ? http_url(self->http) : NULL, "warning", store_warning(self->store));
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
    if (store_warning(self->store))
        log_event(LOG_LEVEL_WARNING, "redis_can_lose_labels", "{s:s}", "reason",
                  store_warning(self->store));
    log_event(LOG_LEVEL_INFO, "server_started", "O", description);
    if (on_ready)
        on_ready(context, description);
    while (!self->stopping)
        g_main_context_iteration(NULL, TRUE);
    log_event(LOG_LEVEL_INFO, "server_stopping", "{}");
    return 0;
}
