#include "sampler/service/service.h"

#include "proto/log.h"
#include "sampler/service/chores.h"
#include "sampler/service/metrics.h"
#include "sampler/store/pages.h"

enum {
    WORK_THREADS = 64, /* most of them wait for Redis or for a worker */
};

struct service {
    store_t *store;
    const operation_list_t *operations;
    const policy_t *policy;
    GHashTable *parts;
    metrics_t *metrics;
    faults_t *faults;
    chores_t *chores;
    service_guard_fn *identify;
    void *guard;
    service_eraser_fn *erase;
    void *eraser;
    GThreadPool *threads;
    size_t n_calls, n_bytes, n_working;
};

typedef struct {
    call_t call;
    char *key, *project, *caller_project, *caller_name;
    size_t n_bytes;
    int64_t started;
    service_done_fn *done;
    void *context;
    json_t *(*work)(call_t *call, err_t *err);
    json_t *result; /* what `work` left for the loop */
    err_t *failure;
} open_call_t;

/* A failure's message may quote a text, so only its code is logged. */
static void record(const open_call_t *self, err_code_t code)
{
    const call_t *call = &self->call;
    double seconds = (double)(g_get_monotonic_time() - self->started) / G_USEC_PER_SEC;
    metrics_count_call(call->service->metrics, call->operation, code, seconds);
    log_level_t level =
        code == ERR_SYSTEM || code == ERR_DENIED ? LOG_LEVEL_WARNING : LOG_LEVEL_DEBUG;
    if (log_is_on(level))
        log_event(level, "call", "{s:s, s:s*, s:s, s:f}", "operation", call->operation->name,
                  "project", call->project, "outcome", code ? err_code_name(code) : "ok", "seconds",
                  seconds);
}

static json_t *finish_erasing(call_t *call, err_t *err)
{
    json_auto_t *result = g_steal_pointer(&((open_call_t *)call)->result);
    const service_t *service = call->service;
    return service->erase(service->eraser, result, err) < 0 ? NULL : json_incref(result);
}

static void answer(call_t *call, json_t *result, const err_t *failure)
{
    open_call_t *self = (open_call_t *)call;
    if (result && call->operation->erases && call->service->erase && self->work != finish_erasing) {
        self->result = result;
        call_work(call, finish_erasing);
        return;
    }
    record(self, failure ? failure->code : ERR_NONE);
    call->service->n_calls--;
    call->service->n_bytes -= self->n_bytes;
    self->done(self->context, result, result ? call->output : NULL, failure);
    json_decref(result);
    json_decref(call->params);
    g_ptr_array_unref(call->frames);
    g_ptr_array_unref(call->output);
    g_free(self->key);
    g_free(self->project);
    g_free(self->caller_project);
    g_free(self->caller_name);
    g_free(self);
}

void call_reply(call_t *call, json_t *result)
{
    answer(call, result, NULL);
}

void call_fail(call_t *call, const err_t *failure)
{
    answer(call, NULL, failure);
}

static void on_forwarded(void *context, store_reply_t *reply, const err_t *failure)
{
    call_t *call = context;
    if (reply)
        g_ptr_array_extend_and_steal(call->output, g_steal_pointer(&reply->blobs));
    answer(call, reply ? g_steal_pointer(&reply->result) : NULL, failure);
}

void call_forward(call_t *call, const char *function)
{
    store_call_t request = {function, call->project, call->params, call->frames, call->key};
    pages_start(call->store, &request, NULL, on_forwarded, call);
}

static gboolean on_worked(void *call)
{
    open_call_t *self = call;
    g_autofree err_t *failure = self->failure;
    self->call.service->n_working--;
    answer(call, self->result, self->result ? NULL : failure);
    return G_SOURCE_REMOVE;
}

static void run_work(void *call, void *service G_GNUC_UNUSED)
{
    open_call_t *self = call;
    self->failure = g_new0(err_t, 1);
    self->result = self->work(call, self->failure);
    g_idle_add_full(G_PRIORITY_DEFAULT, on_worked, call, NULL);
}

void call_work(call_t *call, json_t *(*work)(call_t *call, err_t *err))
{
    ((open_call_t *)call)->work = work;
    call->service->n_working++;
    g_thread_pool_push(call->service->threads, call, NULL);
}

static void admit(call_t *call, const caller_t *caller)
{
    open_call_t *self = (open_call_t *)call;
    const operation_t *operation = call->operation;
    call->caller = *caller;
    call->caller.project = self->caller_project = g_strdup(caller->project);
    call->caller.annotator = self->caller_name = g_strdup(caller->annotator);
    err_t err;
    if (operation_authorize(call, &err) < 0 ||
        params_check(operation->params, call->params, &err) < 0 ||
        operation_check_names(call->params, &err) < 0 ||
        policy_check_models(call->policy, call->params, &err) < 0) {
        call_fail(call, &err);
        return;
    }
    call->project = self->project = g_strdup(params_string(call->params, "project"));
    if (operation->function) {
        call_forward(call, operation->function);
    } else if (operation->start) {
        operation->start(call);
    } else {
        call_work(call, operation->work);
    }
}

static void on_identified(void *call, const admission_t *admission)
{
    if (admission->caller)
        admit(call, admission->caller);
    else
        call_fail(call, admission->failure);
}

static size_t total_size(const GPtrArray *frames)
{
    size_t total = 0;
    for (size_t i = 0; frames && i < frames->len; i++)
        total += g_bytes_get_size(frames->pdata[i]);
    return total;
}

void service_call(service_t *self, const service_request_t *request, service_done_fn *done,
                  void *context)
{
    const operation_t *operation = operation_table_find(self->operations, request->op);
    size_t n_bytes = total_size(request->frames);
    bool full = self->n_calls >= SERVICE_MAX_CALLS || self->n_bytes + n_bytes > SERVICE_MAX_BYTES;
    if (!operation || (full && !request->trusted)) {
        err_t err;
        if (operation)
            err_set(&err, ERR_UNAVAILABLE, "the server has too many requests open; retry shortly");
        else
            err_set(&err, ERR_USAGE, "unknown operation \"%s\"", request->op);
        done(context, NULL, NULL, &err);
        return;
    }
    open_call_t *open = g_new(open_call_t, 1);
    *open = (open_call_t){.key = g_strdup(request->key),
                          .n_bytes = n_bytes,
                          .started = g_get_monotonic_time(),
                          .done = done,
                          .context = context};
    open->call = (call_t){
        .service = self,
        .store = self->store,
        .policy = self->policy,
        .operation = operation,
        .params = request->params ? json_incref(request->params) : json_object(),
        .key = open->key,
        .frames = request->frames ? g_ptr_array_ref(request->frames) : frames_new(),
        .output = frames_new(),
    };
    self->n_calls++;
    self->n_bytes += n_bytes;
    if (request->caller)
        admit(&open->call, request->caller);
    else
        service_identify(self, request->trusted ? NULL : request->token, on_identified, open);
}

typedef struct {
    service_t *service;
    const service_request_t *request;
    GAsyncQueue *signal;
    message_t *reply;
    err_t *err;
} waiter_t;

static void wake_waiter(void *context, json_t *result, GPtrArray *frames, const err_t *failure)
{
    waiter_t *waiter = context;
    g_autoptr(GAsyncQueue) signal = g_async_queue_ref(waiter->signal);
    if (failure)
        *waiter->err = *failure;
    else
        waiter->reply = message_reply(NULL, json_incref(result), frames);
    g_async_queue_push(signal, waiter);
}

static gboolean call_on_loop(void *context)
{
    waiter_t *waiter = context;
    service_call(waiter->service, waiter->request, wake_waiter, waiter);
    return G_SOURCE_REMOVE;
}

message_t *service_wait(service_t *self, const service_request_t *request, err_t *err)
{
    g_autoptr(GAsyncQueue) signal = g_async_queue_new();
    waiter_t waiter = {.service = self, .request = request, .signal = signal, .err = err};
    g_idle_add_full(G_PRIORITY_DEFAULT, call_on_loop, &waiter, NULL);
    g_async_queue_pop(signal);
    return waiter.reply;
}

json_t *service_ask(service_t *self, const char *op, json_t *params, err_t *err)
{
    service_request_t request = {.op = op, .params = params, .trusted = true};
    OWNED(message) *reply = service_wait(self, &request, err);
    json_decref(params);
    return reply ? json_incref(message_result(reply)) : NULL;
}

static void on_trouble(void *faults, trouble_t trouble, const char *message)
{
    static const fault_t fault_of[] = {
        [TROUBLE_AWAY] = FAULT_REDIS_AWAY,     [TROUBLE_MEMORY] = FAULT_MEMORY_FULL,
        [TROUBLE_DISK] = FAULT_DISK_FULL,      [TROUBLE_CONNECTIONS] = FAULT_REDIS_CONNECTIONS,
        [TROUBLE_DAMAGE] = FAULT_DATA_DAMAGED,
    };
    for (trouble_t each = TROUBLE_AWAY; each < G_N_ELEMENTS(fault_of); each++)
        faults_clear(faults, fault_of[each]);
    if (trouble)
        faults_raise(faults, fault_of[trouble], message);
}

service_t *service_new(store_t *store, const operation_list_t *operations, const policy_t *policy)
{
    service_t *self = g_new0(service_t, 1);
    self->store = store;
    self->operations = operations;
    self->policy = policy;
    self->metrics = metrics_new();
    self->parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->threads = g_thread_pool_new(run_work, self, WORK_THREADS, FALSE, NULL);
    self->faults = faults_new();
    self->chores = chores_new(store);
    store_watch(store, on_trouble, self->faults);
    return self;
}

void service_destroy(service_t **self_p)
{
    service_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    store_close(self->store);
    while (g_main_context_iteration(NULL, self->n_working > 0) || self->n_working > 0)
        continue;
    g_thread_pool_free(self->threads, FALSE, TRUE);
    g_hash_table_unref(self->parts);
    chores_destroy(&self->chores);
    faults_destroy(&self->faults);
    metrics_destroy(&self->metrics);
    g_free(self);
}

store_t *service_store(const service_t *self)
{
    return self->store;
}

const operation_list_t *service_operations(const service_t *self)
{
    return self->operations;
}

const policy_t *service_policy(const service_t *self)
{
    return self->policy;
}

faults_t *service_faults(const service_t *self)
{
    return self->faults;
}

void service_write_metrics(const service_t *self, GString *out)
{
    metrics_write(self->metrics, out);
    metrics_write_gauge(out, "open_calls", "Calls that wait for their answer",
                        (double)self->n_calls);
    metrics_write_gauge(out, "redis_up", "Whether Redis is ready", store_is_ready(self->store));
    faults_write_metrics(self->faults, out);
}

void service_attach(service_t *self, const char *name, void *part)
{
    g_hash_table_insert(self->parts, g_strdup(name), part);
}

void *service_part(const service_t *self, const char *name)
{
    return g_hash_table_lookup(self->parts, name);
}

void service_set_guard(service_t *self, service_guard_fn *identify, void *guard)
{
    self->identify = identify;
    self->guard = guard;
}

void service_identify(service_t *self, const char *token, admission_fn *done, void *context)
{
    self->identify(self->guard, token, done, context);
}

void service_set_eraser(service_t *self, service_eraser_fn *erase, void *context)
{
    self->erase = erase;
    self->eraser = context;
}
