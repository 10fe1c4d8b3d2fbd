#include "sampler/store/store.h"

#include "proto/log.h"
#include "proto/message.h"
#include "sampler/store/library.h"
#include "sampler/store/pipeline.h"

#include <signal.h>

enum {
    REDIAL_MS = 100,
    REPLICA_WAIT_MS = 2000,
};

typedef struct {
    store_t *store;
    char *command; /* kept, because a function may ask to be called again */
    size_t size;
    store_done_fn *done;
    void *context;
    store_reply_t *reply;
} pending_t;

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
};

void store_reply_destroy(store_reply_t **self_p)
{
    store_reply_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    json_decref(self->result);
    g_clear_pointer(&self->blobs, g_ptr_array_unref);
    g_free(self);
}

static void finish(pending_t *pending, const err_t *failure)
{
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

/* A function's reply is its JSON result, its blobs, and the number 1 if it may have written. */
static store_reply_t *parse_reply(redisReply *reply, bool *wrote, err_t *err)
{
    if (reply->type == REDIS_REPLY_ERROR) {
        redis_failure(reply->str, err);
        return NULL;
    }
    OWNED(store_reply) *self = g_new0(store_reply_t, 1);
    self->blobs = frames_new();
    for (size_t i = 0; i < reply->elements; i++) {
        redisReply *part = reply->element[i];
        char *bytes = part->str;
        if (part->type == REDIS_REPLY_INTEGER) {
            *wrote = true;
        } else if (i == 0) {
            self->result = json_loadb(bytes, part->len, 0, NULL);
        } else {
            g_ptr_array_add(self->blobs, g_bytes_new_with_free_func(bytes, part->len, free, bytes));
            part->str = NULL;
        }
    }
    if (self->result)
        return g_steal_pointer(&self);
    err_set(err, ERR_SYSTEM, "the store's reply is not JSON");
    return NULL;
}

static bool needs_new_connection(const redisReply *reply)
{
    return reply->type == REDIS_REPLY_ERROR &&
           (g_str_has_prefix(reply->str, "READONLY") ||
            g_str_has_prefix(reply->str, "ERR Function not found"));
}

static void on_reply(void *store, void *tag, redisReply *reply)
{
    store_t *self = store;
    pending_t *pending = tag;
    if (needs_new_connection(reply))
        pipeline_abandon(self->pipeline, "it is no longer the master, or was flushed");
    if (!pending) {
        on_replicated(self, reply);
        return;
    }
    err_t failure;
    bool wrote = false;
    pending->reply = parse_reply(reply, &wrote, &failure);
    if (!pending->reply) {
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
        log_event(LOG_LEVEL_INFO, "redis_connected", "{}");
    }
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

void store_close(store_t *self)
{
    self->closed = true;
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
    const char *project = call->project ? call->project : "";
    g_autofree char *function = g_strconcat(self->library->prefix, call->function, NULL);
    g_autofree char *record = g_strconcat("cartal:{", project, "}", NULL);
    /* Sorted, so that a repeated request is the same text. */
    g_autofree char *args =
        call->args ? json_dumps(call->args, JSON_COMPACT | JSON_SORT_KEYS) : NULL;
    const char *head[] = {
        "FCALL", function, "1", record, project, call->key ? call->key : "", args ? args : "{}"};

    size_t n_head = G_N_ELEMENTS(head), n = n_head + (call->blobs ? call->blobs->len : 0);
    g_autofree const char **words = g_new(const char *, n);
    g_autofree size_t *sizes = g_new(size_t, n);
    for (size_t i = 0; i < n_head; i++)
        sizes[i] = strlen(words[i] = head[i]);
    for (size_t i = n_head; i < n; i++) {
        const char *bytes = g_bytes_get_data(call->blobs->pdata[i - n_head], &sizes[i]);
        words[i] = bytes ? bytes : "";
    }
    pending_t *pending = g_new(pending_t, 1);
    *pending = (pending_t){.store = self, .done = done, .context = context};
    pending->size = (size_t)redisFormatCommandArgv(&pending->command, (int)n, words, sizes);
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
