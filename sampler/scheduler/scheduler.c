#include "sampler/scheduler/scheduler.h"

#include "sampler/scheduler/rounds/round_run.h"
#include "sampler/scheduler/waiters.h"
#include "sampler/service/service.h"
#include "workers/jobs/round_jobs.h"

enum {
    TURN_MS = 200,
    MOST_ROUNDS = 16, /* running here at once */
};

struct scheduler {
    store_t *store;
    dispatcher_t *dispatcher;
    workshop_t *workshop;
    int64_t lease_ms; /* a round whose server is silent for this long goes to another */
    unsigned timer;
    GPtrArray *runs; /* of round_run_t */
    waiters_t *waiters;
    bool claiming, claim_again;
    size_t n_calls; /* to the store, unanswered */
    bool stopped;
};

static void call_store(scheduler_t *self, const char *function, const char *project, json_t *args,
                       store_done_fn *done, void *context)
{
    self->n_calls++;
    store_start(self->store, &(store_call_t){function, project, args}, done, context);
    json_decref(args);
}

static void run_round(void *run)
{
    round_run_execute(run);
}

static void claim(scheduler_t *self);

static void forget_round(void *data)
{
    round_run_t *run = data;
    scheduler_t *self = run->owner;
    g_ptr_array_remove(self->runs, run);
    /* Otherwise the next turn claims, which lets retrains merge and failures cool. */
    if (run->published && waiters_any(self->waiters))
        claim(self);
    waiters_check(self->waiters);
    round_run_destroy(&run);
}

static void on_released(void *self, store_reply_t *reply G_GNUC_UNUSED,
                        const err_t *failure G_GNUC_UNUSED)
{
    ((scheduler_t *)self)->n_calls--;
}

static void on_claim(void *context, store_reply_t *reply, const err_t *failure G_GNUC_UNUSED)
{
    scheduler_t *self = context;
    self->n_calls--;
    self->claiming = false;
    if (reply && params_int(reply->result, "round")) {
        round_run_t *run = round_run_new(self->workshop, self, reply->result);
        g_autofree char *name = g_uuid_string_random();
        g_ptr_array_add(self->runs, run);
        if (self->stopped)
            call_store(self, "round_release", run->project, round_run_claim(run), on_released,
                       self);
        workshop_background(self->workshop, name, run_round, run, forget_round);
        self->claim_again = true;
    }
    if (self->claim_again)
        claim(self);
}

/* A server without workers leaves the rounds to others. */
static void claim(scheduler_t *self)
{
    self->claim_again = self->claiming;
    if (self->claiming || self->stopped || self->runs->len >= MOST_ROUNDS ||
        !store_is_ready(self->store) || !dispatcher_can(self->dispatcher, ROUND_JOBS_TAG))
        return;
    self->claiming = true;
    call_store(self, "round_claim", NULL,
               json_pack("{s:s, s:I}", "server", g_get_host_name(), "lease", self->lease_ms),
               on_claim, self);
}

static void on_beat(void *context, store_reply_t *reply G_GNUC_UNUSED, const err_t *failure)
{
    OWNED(round_run) *run = context;
    scheduler_t *self = run->owner;
    self->n_calls--;
    run->beating = false;
    if (failure && (failure->code == ERR_CANCELED || failure->code == ERR_NOT_FOUND)) {
        g_atomic_int_set(&run->canceled, true);
        dispatcher_wake(self->dispatcher);
    }
}

/* Keeps the claim on a round alive, shows its progress, and learns whether it is still wanted. */
static void beat(scheduler_t *self, round_run_t *run)
{
    if (run->beating || g_get_monotonic_time() - run->started_at < TURN_MS * 1000)
        return;
    run->beating = true;
    json_t *args = round_run_claim(run);
    json_object_set_new(args, "progress", round_run_progress(run));
    call_store(self, "round_beat", run->project, args, on_beat, round_run_ref(run));
}

void scheduler_kick(scheduler_t *self)
{
    for (unsigned i = 0; i < self->runs->len; i++)
        beat(self, self->runs->pdata[i]);
    claim(self);
    waiters_check(self->waiters);
}

void scheduler_await_round(scheduler_t *self, call_t *call)
{
    waiters_add(self->waiters, call);
}

static gboolean take_turn(void *self)
{
    scheduler_kick(self);
    return G_SOURCE_CONTINUE;
}

scheduler_t *scheduler_new(service_t *service, dispatcher_t *dispatcher, double lease)
{
    scheduler_t *self = g_new0(scheduler_t, 1);
    self->store = service_store(service);
    self->dispatcher = dispatcher;
    self->waiters = waiters_new();
    self->lease_ms = (int64_t)(lease * 1000);
    self->runs = g_ptr_array_new();
    self->workshop = workshop_new(service, dispatcher);
    self->timer = g_timeout_add(TURN_MS, take_turn, self);
    service_attach(service, "scheduler", self);
    return self;
}

void scheduler_interrupt(scheduler_t *self)
{
    self->stopped = true;
    workshop_stop(self->workshop);
    for (unsigned i = 0; i < self->runs->len; i++) {
        round_run_t *run = self->runs->pdata[i];
        g_atomic_int_set(&run->interrupted, true);
        g_atomic_int_set(&run->canceled, true);
    }
    dispatcher_wake(self->dispatcher);
}

void scheduler_stop(scheduler_t *self)
{
    dispatcher_close(self->dispatcher);
    waiters_close(self->waiters);
    g_clear_handle_id(&self->timer, g_source_remove);
    while (self->n_calls > 0 || workshop_is_busy(self->workshop))
        g_main_context_iteration(NULL, TRUE);
}

void scheduler_destroy(scheduler_t **self_p)
{
    scheduler_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    workshop_destroy(&self->workshop);
    waiters_destroy(&self->waiters);
    g_ptr_array_unref(self->runs);

    g_free(self);
}

scheduler_t *scheduler_of(const call_t *call)
{
    return service_part(call->service, "scheduler");
}
