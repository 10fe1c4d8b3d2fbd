#include "sampler/scheduler/jobs/dispatcher.h"

#include "proto/log.h"
#include "sampler/scheduler/jobs/member.h"
#include "sampler/service/service.h"

enum {
    TICK_MS = 100,
    MOST_WORKERS = 1024,
    BEATS_PER_TIMEOUT = 10,
    POLL_HOLD_US = 1000 * 1000,
    /* A round's next job follows its last at once, and background work must not slip between. */
    BACKGROUND_PAUSE_US = 50 * 1000,
    BACKGROUND_PATIENCE_US = 5 * 1000 * 1000,
};

struct dispatcher {
    faults_t *faults;
    GMutex lock;
    GCond changed;
    dispatcher_options_t options;
    GHashTable *members; /* by the workers' own ids */
    GQueue batches;      /* in the order in which they get workers */
    int64_t foreground_at;
    unsigned ticker, kick;
    bool closed;
};

#define LOCK(self) g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&(self)->lock)

#define for_each_member(self, member)                       \
    GHashTableIter members;                                 \
    member_t *member;                                       \
    for (g_hash_table_iter_init(&members, (self)->members); \
         g_hash_table_iter_next(&members, NULL, (void **)&member);)

static double seconds_since(int64_t time)
{
    return (double)(g_get_monotonic_time() - time) / G_USEC_PER_SEC;
}

/* The caches of the workers, but for one, that can do the request. */
static GPtrArray *able_caches(dispatcher_t *self, const job_request_t *request,
                              const member_t *except)
{
    GPtrArray *caches = g_ptr_array_new();
    for_each_member (self, member)
        if (member != except && !member->hung && member_can_do(member, request))
            g_ptr_array_add(caches, member->cached);
    return caches;
}

static batch_t *next_batch(dispatcher_t *self, const member_t *member)
{
    int64_t now = g_get_monotonic_time();
    batch_t *background = NULL;
    for (GList *link = self->batches.head; link; link = link->next) {
        batch_t *batch = link->data;
        if (!batch->n_waiting || batch->failure.code || !member_can_do(member, batch->request))
            continue;
        if (!batch->request->background || now - batch->served_at > BACKGROUND_PATIENCE_US)
            return batch;
        background = background ? background : batch;
    }
    return now - self->foreground_at > BACKGROUND_PAUSE_US ? background : NULL;
}

static void move_project_to_back(dispatcher_t *self, const char *project)
{
    GList *link = self->batches.head;
    for (unsigned left = self->batches.length; left > 0; left--) {
        GList *next = link->next;
        if (g_strcmp0(((batch_t *)link->data)->request->project, project) == 0) {
            g_queue_unlink(&self->batches, link);
            g_queue_push_tail_link(&self->batches, link);
        }
        link = next;
    }
}

/* Members are visited in a stable order, so a round's fit and select tend to meet one worker. */
static void dispatch(dispatcher_t *self)
{
    for_each_member (self, member) {
        batch_t *batch = member->poll ? next_batch(self, member) : NULL;
        if (!batch)
            continue;
        g_autoptr(GPtrArray) others = able_caches(self, batch->request, member);
        member_assign(member, batch, batch_take(batch, member->cached, others),
                      self->options.heartbeat_timeout / BEATS_PER_TIMEOUT);
        move_project_to_back(self, batch->request->project);
    }
    g_cond_broadcast(&self->changed);
}

static void drop(member_t *member, const char *fault)
{
    log_event(fault ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO, "worker_left", "{s:s, s:s*}", "worker",
              member->name, "reason", fault);
    member_revoke(member, fault);
}

static void check_members(dispatcher_t *self)
{
    for_each_member (self, member) {
        if (member->poll) {
            if (g_get_monotonic_time() - member->heard_at > POLL_HOLD_US) {
                member_dismiss(member);
                member->heard_at = g_get_monotonic_time();
            }
        } else if (seconds_since(member->heard_at) > self->options.heartbeat_timeout) {
            faults_note(self->faults, FAULT_WORKER_STUCK, "a worker stopped answering");
            drop(member, "stopped answering");
            g_hash_table_iter_remove(&members);
        } else if (member->batch &&
                   seconds_since(member->advanced_at) > self->options.job_timeout) {
            member_revoke(member, "made no progress");
            faults_note(self->faults, FAULT_WORKER_STUCK, "a worker made no progress");
            member->hung = true;
        }
    }
}

static void check_staffing(dispatcher_t *self, batch_t *batch)
{
    const job_request_t *request = batch->request;
    g_autoptr(GPtrArray) able = able_caches(self, request, NULL);
    if (able->len > 0 || batch->n_waiting == 0)
        batch->staffed_at = g_get_monotonic_time();
    if (seconds_since(batch->staffed_at) <= self->options.heartbeat_timeout)
        return;
    if (batch->last_loss)
        err_set(&batch->failure, ERR_SYSTEM, "no worker is left for the %s job: %s", request->kind,
                batch->last_loss);
    else
        err_set(&batch->failure, ERR_UNAVAILABLE, "no connected worker can do the %s job%s%s",
                request->kind, request->needs ? " with " : "",
                request->needs ? request->needs : "");
}

static gboolean tick(void *data)
{
    dispatcher_t *self = data;
    LOCK(self);
    check_members(self);
    for (GList *link = self->batches.head; link; link = link->next)
        check_staffing(self, link->data);
    dispatch(self);
    return G_SOURCE_CONTINUE;
}

static gboolean on_kick(void *data)
{
    dispatcher_t *self = data;
    LOCK(self);
    self->kick = 0;
    dispatch(self);
    return G_SOURCE_REMOVE;
}

dispatcher_t *dispatcher_new(service_t *service, const dispatcher_options_t *options)
{
    dispatcher_t *self = g_new0(dispatcher_t, 1);
    g_mutex_init(&self->lock);
    g_cond_init(&self->changed);
    self->options = *options;
    self->faults = service_faults(service);
    self->members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, member_free);
    self->ticker = g_timeout_add(TICK_MS, tick, self);
    service_attach(service, "dispatcher", self);
    return self;
}

dispatcher_t *dispatcher_of(const call_t *call)
{
    return service_part(call->service, "dispatcher");
}

void dispatcher_close(dispatcher_t *self)
{
    LOCK(self);
    self->closed = true;
    g_hash_table_remove_all(self->members);
    g_cond_broadcast(&self->changed);
}

void dispatcher_destroy(dispatcher_t **self_p)
{
    dispatcher_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_source_remove(self->ticker);
    g_clear_handle_id(&self->kick, g_source_remove);
    g_hash_table_unref(self->members);
    g_mutex_clear(&self->lock);
    g_cond_clear(&self->changed);
    g_free(self);
}

static int check_open(const dispatcher_t *self, err_t *err)
{
    return self->closed ? err_set(err, ERR_UNAVAILABLE, "the server is stopping") : 0;
}

static member_t *admit(dispatcher_t *self, const call_t *call, err_t *err)
{
    const char *id = params_string(call->params, "worker");
    member_t *member = g_hash_table_lookup(self->members, id);
    if (member || check_open(self, err) < 0)
        return member;
    if (strlen(id) > MESSAGE_MAX_NAME)
        err_set(err, ERR_LIMIT, "a worker's id may have %d bytes at most", MESSAGE_MAX_NAME);
    else if (g_hash_table_size(self->members) >= MOST_WORKERS)
        err_set(err, ERR_UNAVAILABLE, "this server has %d workers already", MOST_WORKERS);
    else
        g_hash_table_insert(self->members, g_strdup(id), member = member_new(call));
    return member;
}

static bool is_working_on(const member_t *member, const json_t *message)
{
    return member && member->batch &&
           g_strcmp0(member->job, json_string_value(json_object_get(message, "job"))) == 0;
}

void dispatcher_poll(dispatcher_t *self, call_t *call)
{
    LOCK(self);
    err_t err;
    member_t *member = admit(self, call, &err);
    if (!member) {
        call_fail(call, &err);
        return;
    }
    json_t *done = json_object_get(call->params, "done");
    if (is_working_on(member, done)) {
        if (!member->batch->request->background)
            self->foreground_at = g_get_monotonic_time();
        member_finish(member, done, call->frames);
    }
    /* A worker that polls has no job: if we think it has, the reply that carried it was lost. */
    member_revoke(member, NULL);
    member_dismiss(member);
    member->poll = call;
    member->heard_at = g_get_monotonic_time();
    member->hung = false;
    dispatch(self);
}

void dispatcher_beat(dispatcher_t *self, call_t *call)
{
    LOCK(self);
    member_t *member = g_hash_table_lookup(self->members, params_string(call->params, "worker"));
    bool wanted = is_working_on(member, call->params);
    if (member && !member->poll)
        member->heard_at = g_get_monotonic_time();
    if (wanted)
        member_note_progress(member, call->params);
    g_cond_broadcast(&self->changed);
    call_reply(call, json_pack("{s:b, s:b}", "canceled", !wanted, "hung", member && member->hung));
}

void dispatcher_leave(dispatcher_t *self, call_t *call)
{
    LOCK(self);
    const char *id = params_string(call->params, "worker");
    member_t *member = g_hash_table_lookup(self->members, id);
    if (member) {
        drop(member, NULL);
        g_hash_table_remove(self->members, id);
        dispatch(self);
    }
    call_reply(call, json_object());
}

void dispatcher_worker_died(dispatcher_t *self, const char *name)
{
    LOCK(self);
    for_each_member (self, member)
        if (strcmp(member->name, name) == 0) {
            drop(member, "died");
            g_hash_table_iter_remove(&members);
        }
    dispatch(self);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const member_t *)a)->name, ((const member_t *)b)->name);
}

json_t *dispatcher_list(dispatcher_t *self)
{
    LOCK(self);
    json_t *list = json_array();
    g_autoptr(GList) members = g_list_sort(g_hash_table_get_values(self->members), compare_names);
    for (GList *link = members; link; link = link->next)
        json_array_append_new(list, member_describe(link->data));
    return list;
}

bool dispatcher_can(dispatcher_t *self, const char *kind)
{
    LOCK(self);
    for_each_member (self, member)
        if (member_announced(member, kind))
            return true;
    return false;
}

void dispatcher_wake(dispatcher_t *self)
{
    LOCK(self);
    g_cond_broadcast(&self->changed);
}

static void submit(dispatcher_t *self, batch_t *batch)
{
    LOCK(self);
    g_queue_push_tail(&self->batches, batch);
    if (!self->kick)
        self->kick = g_idle_add_full(G_PRIORITY_DEFAULT, on_kick, self, NULL);
}

static void withdraw(dispatcher_t *self, batch_t *batch)
{
    LOCK(self);
    g_queue_remove(&self->batches, batch);
    for_each_member (self, member)
        if (member->batch == batch)
            member_revoke(member, NULL);
}

static finished_job_t *await_job(dispatcher_t *self, batch_t *batch, err_t *err)
{
    const job_request_t *request = batch->request;
    LOCK(self);
    for (;; g_cond_wait(&self->changed, &self->lock)) {
        if (request->canceled && g_atomic_int_get(request->canceled))
            err_set(&batch->failure, ERR_CANCELED, "canceled");
        if (check_open(self, &batch->failure) < 0 || batch->failure.code) {
            *err = batch->failure;
            return NULL;
        }
        if (batch->spread)
            progress_report(request->progress, batch->spread->stage, batch->n_done, batch->n_units);
        else if (batch->stage)
            progress_report(request->progress, batch->stage, batch->stage_done, batch->stage_total);
        if (batch->finished.length > 0)
            return g_queue_pop_head(&batch->finished);
    }
}

message_t *dispatcher_run(dispatcher_t *self, const job_request_t *request, err_t *err)
{
    OWNED(batch) *batch = batch_new(request, NULL);
    submit(self, batch);
    OWNED(finished_job) *job = await_job(self, batch, err);
    withdraw(self, batch);
    return job ? g_steal_pointer(&job->reply) : NULL;
}

static GPtrArray *tags_of_able(dispatcher_t *self, const job_request_t *request)
{
    LOCK(self);
    GPtrArray *tags = g_ptr_array_new_with_free_func(g_free);
    for_each_member (self, member)
        if (member_can_do(member, request))
            g_ptr_array_add(tags, g_strdup(member->tag));
    return tags;
}

int dispatcher_run_everywhere(dispatcher_t *self, const job_request_t *request, err_t *err)
{
    g_autoptr(GPtrArray) tags = tags_of_able(self, request);
    int status = 0;
    for (size_t i = 0; i < tags->len; i++) {
        job_request_t addressed = *request;
        addressed.needs = tags->pdata[i];
        OWNED(message) *reply = dispatcher_run(self, &addressed, err);
        status = reply ? status : -1;
    }
    return status;
}

int dispatcher_spread(dispatcher_t *self, const job_request_t *request, const spread_t *spread,
                      err_t *err)
{
    OWNED(batch) *batch = batch_new(request, spread);
    submit(self, batch);
    while (batch->n_done < batch->n_units) {
        OWNED(finished_job) *job = await_job(self, batch, err);
        if (!job || spread->collect(spread->context, job->reply, job->units, err) < 0)
            break;
        batch->n_done += job->units->len;
    }
    withdraw(self, batch);
    return batch->n_done == batch->n_units ? 0 : -1;
}
