#include "sampler/store/store.h"

#include "proto/log.h"
#include "sampler/store/fcall.h"
#include "sampler/store/pipeline.h"

#include <signal.h>

enum {
    REDIAL_MS = 100,
    REPLICA_WAIT_MS = 2000,
    PROBE_MS = 1000,
};

typedef struct {
    store_t *store;
    char *command; /* kept, because a function may ask to be called again */
    size_t size;
    store_done_fn *done;
    void *context;
    store_reply_t *reply;
    bool is_probe;
} pending_t;

typedef struct {
    trouble_t trouble;
    err_t failure;
} cause_t;

/* What the dialing thread leaves for the loop. */
typedef struct {
    redisContext *redis;
    char *warning;
    err_t failure;
} dialed_t;

struct store {
    address_t *address;
    library_t *library;
    int wait_replicas;

    pipeline_t *pipeline; /* NULL while there is no connection */
    err_t failure;        /* why there is none */
    char *warning;
    bool closed;
    GThread *dialer;
    dialed_t dialed;
    unsigned redial_timer;

    GQueue refused; /* calls that fail on the loop's next turn */
    unsigned refusal_timer;
    /* Changes that Redis has made: those that the WAIT in flight covers, and those after it. */
    GQueue replicating, unreplicated;

    store_witness_t witness;
    bool unseen;    /* a change that the witness has not looked at */
    size_t awaited; /* replies that must come before its last look is confirmed */

    cause_t refusal; /* why Redis, though connected, refuses changes */
    cause_t blamed;
    trouble_t announced;
    store_trouble_fn *watcher;
    void *watcher_context;
    unsigned probe_timer;
};

static cause_t present_cause(const store_t *self)
{
    if (self->blamed.trouble)
        return self->blamed;
    if (self->pipeline)
        return self->refusal;
    trouble_t trouble = redis_trouble(&self->failure);
    return (cause_t){trouble ? trouble : TROUBLE_AWAY, self->failure};
}

static void announce(store_t *self)
{
    cause_t cause = present_cause(self);
    if (!self->watcher || cause.trouble == self->announced)
        return;
    self->announced = cause.trouble;
    self->watcher(self->watcher_context, cause.trouble, cause.failure.message);
}

static void finish(pending_t *pending, const err_t *failure)
{
    const store_t *self = pending->store;
    if (failure && self->blamed.trouble && (!self->pipeline || redis_trouble(failure)))
        failure = &self->blamed.failure;
    if (pending->done)
        pending->done(pending->context, failure ? NULL : pending->reply, failure);
    store_reply_destroy(&pending->reply);
    redisFreeCommand(pending->command);
    g_free(pending);
}

/* Calls that the callbacks add to the queue stay for the next time. */
static void finish_all(GQueue *queue, const err_t *failure)
{
    GQueue taken = *queue;
    g_queue_init(queue);
    while (taken.length)
        finish(g_queue_pop_head(&taken), failure);
}

static gboolean refuse(void *store)
{
    store_t *self = store;
    err_t failure = self->failure;
    self->refusal_timer = 0;
    finish_all(&self->refused, &failure);
    return G_SOURCE_REMOVE;
}

static void submit(pending_t *pending)
{
    store_t *self = pending->store;
    if (self->pipeline) {
        pipeline_send(self->pipeline, pending->command, pending->size, pending);
        return;
    }
    g_queue_push_tail(&self->refused, pending);
    if (!self->refusal_timer)
        self->refusal_timer = g_timeout_add(0, refuse, self);
}

/* A WAIT has no tag. */
static void wait_for_replicas(store_t *self)
{
    if (self->replicating.length || !self->unreplicated.length)
        return;
    self->replicating = self->unreplicated;
    g_queue_init(&self->unreplicated);
    char *command;
    int size = redisFormatCommand(&command, "WAIT %d %d", self->wait_replicas, REPLICA_WAIT_MS);
    pipeline_send(self->pipeline, command, (size_t)size, NULL);
    redisFreeCommand(command);
}

static void on_replicated(store_t *self, const redisReply *reply)
{
    err_t failure;
    bool enough = reply->type == REDIS_REPLY_INTEGER && reply->integer >= self->wait_replicas;
    err_set(&failure, ERR_UNAVAILABLE, "only %lld of %d Redis replicas confirmed the change; retry",
            reply->integer, self->wait_replicas);
    finish_all(&self->replicating, enough ? NULL : &failure);
    wait_for_replicas(self);
}

static bool needs_new_connection(const redisReply *reply)
{
    return reply->type == REDIS_REPLY_ERROR &&
           (g_str_has_prefix(reply->str, "READONLY") ||
            g_str_has_prefix(reply->str, "ERR Function not found"));
}

/* Redis answers only what is on its disk, and has written nothing that it was not sent. */
static void tell_witness(store_t *self, bool wrote)
{
    if (!self->witness.look)
        return;
    if (self->awaited > 0 && --self->awaited == 0)
        self->witness.confirm(self->witness.context);
    self->unseen |= wrote;
    if (!self->unseen || self->awaited > 0)
        return;
    self->unseen = false;
    self->witness.look(self->witness.context);
    self->awaited = pipeline_unanswered(self->pipeline);
    if (self->awaited == 0)
        self->witness.confirm(self->witness.context);
}

static void note_refusal(store_t *self, const pending_t *pending, const redisReply *reply)
{
    err_t failure = {0};
    if (reply->type == REDIS_REPLY_ERROR)
        redis_failure(reply->str, &failure);
    trouble_t trouble = redis_trouble(&failure);
    if (trouble || pending->is_probe) {
        self->refusal = (cause_t){trouble, failure};
        announce(self);
    }
}

/* A change that changes nothing, since the key is never there. */
static gboolean probe(void *store)
{
    store_t *self = store;
    if (self->pipeline) {
        pending_t *pending = g_new(pending_t, 1);
        *pending = (pending_t){.store = self, .is_probe = true};
        pending->size = (size_t)redisFormatCommand(&pending->command, "SET cartal:probe 1 XX");
        submit(pending);
    }
    return G_SOURCE_CONTINUE;
}

static void on_reply(void *store, void *tag, redisReply *reply)
{
    store_t *self = store;
    pending_t *pending = tag;
    if (needs_new_connection(reply))
        pipeline_abandon(self->pipeline, "it is no longer the master, or was flushed");
    err_t failure = {0};
    bool wrote = false;
    if (pending && !pending->is_probe)
        pending->reply = fcall_parse(reply, &wrote, &failure);
    tell_witness(self, wrote);
    if (!pending) {
        on_replicated(self, reply);
    } else if (!pending->reply) {
        note_refusal(self, pending, reply);
        finish(pending, &failure);
    } else if (json_is_true(json_object_get(pending->reply->result, "again"))) {
        store_reply_destroy(&pending->reply);
        submit(pending);
    } else if (wrote && self->wait_replicas > 0) {
        g_queue_push_tail(&self->unreplicated, pending);
        wait_for_replicas(self);
    } else {
        finish(pending, NULL);
    }
}

static void disconnect(store_t *self)
{
    GQueue unanswered = G_QUEUE_INIT;
    err_t failure = self->failure;
    if (self->pipeline)
        pipeline_close(g_steal_pointer(&self->pipeline), &unanswered);
    g_queue_remove(&unanswered, NULL);
    self->awaited = 0;
    finish_all(&self->replicating, &failure);
    finish_all(&self->unreplicated, &failure);
    finish_all(&unanswered, &failure);
}

static gboolean start_dialing(void *store);

static void on_broken(void *store, const char *reason)
{
    store_t *self = store;
    log_event(LOG_LEVEL_WARNING, "redis_lost", "{s:s}", "reason", reason);
    err_set(&self->failure, ERR_UNAVAILABLE, "lost Redis (%s); retry later", reason);
    disconnect(self);
    announce(self);
    self->redial_timer = g_timeout_add(REDIAL_MS, start_dialing, self);
}

static gboolean on_dialed(void *store)
{
    store_t *self = store;
    g_thread_join(g_steal_pointer(&self->dialer));
    if (self->closed) {
        redisFree(self->dialed.redis);
        g_free(self->dialed.warning);
    } else if (!self->dialed.redis) {
        self->failure = self->dialed.failure;
        self->redial_timer = g_timeout_add(REDIAL_MS, start_dialing, self);
    } else {
        g_free(self->warning);
        self->warning = self->dialed.warning;
        self->pipeline =
            pipeline_new(self->dialed.redis, &(pipeline_handler_t){on_reply, on_broken, self});
        self->refusal = (cause_t){0};
        probe(self);
        log_event(LOG_LEVEL_INFO, "redis_connected", "{}");
    }
    announce(self);
    return G_SOURCE_REMOVE;
}

static void *dial_in_background(void *store)
{
    store_t *self = store;
    dialed_t *out = &self->dialed;
    out->warning = NULL;
    out->redis = dial(self->address, self->library->code, &out->warning, &out->failure);
    g_idle_add_full(G_PRIORITY_DEFAULT, on_dialed, self, NULL);
    return NULL;
}

static gboolean start_dialing(void *store)
{
    store_t *self = store;
    self->redial_timer = 0;
    self->dialer = g_thread_new("dial", dial_in_background, self);
    return G_SOURCE_REMOVE;
}

store_t *store_new(const store_options_t *options, err_t *err)
{
    address_t *address = address_parse(options->url, err);
    if (!address)
        return NULL;
    signal(SIGPIPE, SIG_IGN); /* hiredis writes without MSG_NOSIGNAL */
    store_t *self = g_new0(store_t, 1);
    self->address = address;
    self->library = library_new();
    self->wait_replicas = options->wait_replicas;
    self->witness = options->witness;
    self->probe_timer = g_timeout_add(PROBE_MS, probe, self);
    err_set(&self->failure, ERR_UNAVAILABLE, "not yet connected to Redis; retry shortly");
    start_dialing(self);
    return self;
}

int store_await(store_t *self, double seconds, err_t *err)
{
    int64_t deadline = g_get_monotonic_time() + (int64_t)(seconds * G_TIME_SPAN_SECOND);
    /* Each attempt to connect wakes the loop. */
    while (!self->pipeline && self->failure.code == ERR_UNAVAILABLE && !self->closed &&
           g_get_monotonic_time() < deadline)
        g_main_context_iteration(NULL, TRUE);
    if (self->pipeline)
        return 0;
    *err = self->failure;
    return -1;
}

bool store_is_ready(const store_t *self)
{
    return self->pipeline != NULL;
}

const char *store_warning(const store_t *self)
{
    return self->warning;
}

void store_watch(store_t *self, store_trouble_fn *changed, void *context)
{
    self->watcher = changed;
    self->watcher_context = context;
    announce(self);
}

void store_blame(store_t *self, trouble_t trouble, const char *message)
{
    self->blamed.trouble = trouble;
    err_set(&self->blamed.failure, ERR_UNAVAILABLE, "%s", trouble ? message : "");
    announce(self);
}

void store_close(store_t *self)
{
    self->closed = true;
    self->watcher = NULL;
    g_clear_handle_id(&self->probe_timer, g_source_remove);
    g_clear_handle_id(&self->redial_timer, g_source_remove);
    err_set(&self->failure, ERR_UNAVAILABLE, "the server is stopping; retry later");
    disconnect(self);
}

void store_destroy(store_t **self_p)
{
    store_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    store_close(self);
    while (self->dialer || self->refusal_timer)
        g_main_context_iteration(NULL, TRUE);
    address_destroy(&self->address);
    library_destroy(&self->library);
    g_free(self->warning);
    g_free(self);
}

/* Safe on any thread. */
static pending_t *prepare(store_t *self, const store_call_t *call, store_done_fn *done,
                          void *context)
{
    pending_t *pending = g_new(pending_t, 1);
    *pending = (pending_t){.store = self, .done = done, .context = context};
    pending->size = fcall_format(self->library, call, &pending->command);
    return pending;
}

void store_start(store_t *self, const store_call_t *call, store_done_fn *done, void *context)
{
    submit(prepare(self, call, done, context));
}

typedef struct {
    GAsyncQueue *signal;
    store_reply_t *reply;
    err_t *err;
} waiter_t;

static gboolean submit_on_loop(void *pending)
{
    submit(pending);
    return G_SOURCE_REMOVE;
}

static void wake_waiter(void *context, store_reply_t *reply, const err_t *failure)
{
    waiter_t *waiter = context;
    g_autoptr(GAsyncQueue) signal = g_async_queue_ref(waiter->signal);
    if (failure) {
        *waiter->err = *failure;
    } else {
        waiter->reply = g_memdup2(reply, sizeof *reply);
        *reply = (store_reply_t){0};
    }
    g_async_queue_push(signal, waiter);
}

store_reply_t *store_wait(store_t *self, const store_call_t *call, err_t *err)
{
    g_autoptr(GAsyncQueue) signal = g_async_queue_new();
    waiter_t waiter = {.signal = signal, .err = err};
    g_idle_add_full(G_PRIORITY_DEFAULT, submit_on_loop, prepare(self, call, wake_waiter, &waiter),
                    NULL);
    g_async_queue_pop(signal);
    return waiter.reply;
}

json_t *store_ask(store_t *self, const char *function, const char *project, json_t *args,
                  err_t *err)
{
    OWNED(store_reply) *reply = store_wait(self, &(store_call_t){function, project, args}, err);
    json_decref(args);
    return reply ? g_steal_pointer(&reply->result) : NULL;
}
