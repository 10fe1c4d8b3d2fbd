#include "sampler/scheduler/waiters.h"

#include "sampler/store/pages.h"

struct waiters {
    GQueue idle; /* of waiter_t; the others wait for the store's answer */
    size_t n_waiting;
    uint64_t n_checks;
    bool closed;
};

typedef struct {
    waiters_t *all;
    call_t *call;
    int64_t deadline;
    uint64_t check; /* that its question to the store belongs to */
} waiter_t;

waiters_t *waiters_new(void)
{
    return g_new0(waiters_t, 1);
}

void waiters_destroy(waiters_t **self_p)
{
    g_clear_pointer(self_p, g_free);
}

static void answer(waiter_t *waiter, json_t *round, const err_t *failure)
{
    if (round)
        call_reply(waiter->call, json_incref(round));
    else
        call_fail(waiter->call, failure);
    waiter->all->n_waiting--;
    g_free(waiter);
}

static void ask(waiter_t *waiter);

static void on_shown(void *context, store_reply_t *reply, const err_t *failure)
{
    waiter_t *waiter = context;
    waiters_t *self = waiter->all;
    json_t *round = reply ? reply->result : NULL;
    if (!round || json_object_get(round, "finished_at") ||
        g_get_monotonic_time() >= waiter->deadline) {
        answer(waiter, round, failure);
        return;
    }
    /* "The latest round" must stay the same one. */
    json_object_set(waiter->call->params, "round", json_object_get(round, "round"));
    if (self->closed || waiter->check != self->n_checks)
        ask(waiter);
    else
        g_queue_push_tail(&self->idle, waiter);
}

static void ask(waiter_t *waiter)
{
    const call_t *call = waiter->call;
    waiter->check = waiter->all->n_checks;
    if (waiter->all->closed)
        answer(waiter, NULL, &(err_t){ERR_UNAVAILABLE, "the server is stopping"});
    else
        pages_start(call->store, &(store_call_t){"round_show", call->project, call->params}, NULL,
                    on_shown, waiter);
}

void waiters_add(waiters_t *self, call_t *call)
{
    int64_t timeout = (int64_t)(params_real(call->params, "timeout") * G_USEC_PER_SEC);
    waiter_t *waiter = g_new(waiter_t, 1);
    *waiter = (waiter_t){self, call, g_get_monotonic_time() + timeout};
    self->n_waiting++;
    ask(waiter);
}

bool waiters_any(const waiters_t *self)
{
    return self->n_waiting > 0;
}

void waiters_check(waiters_t *self)
{
    self->n_checks++;
    for (waiter_t *waiter; (waiter = g_queue_pop_head(&self->idle));)
        ask(waiter);
}

void waiters_close(waiters_t *self)
{
    self->closed = true;
    waiters_check(self);
}
