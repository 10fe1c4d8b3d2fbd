#include "sampler/service/access/guard.h"

#include "proto/log.h"
#include "sampler/service/access/rate_limit.h"
#include "sampler/service/access/tokens.h"

struct guard {
    store_t *store;
    double rate;
    rate_limit_t *limit; /* or NULL */
    int64_t quiet_until; /* a flood must not flood the log as well */
};

typedef struct {
    guard_t *guard;
    char *hash, *seal;
    admission_fn *done;
    void *context;
} check_t;

static double seconds_now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static void slow_down(guard_t *self, const char *hash, double wait, admission_fn *done,
                      void *context)
{
    if (g_get_monotonic_time() > self->quiet_until) {
        self->quiet_until = g_get_monotonic_time() + 10 * G_TIME_SPAN_SECOND;
        log_event(LOG_LEVEL_WARNING, "rate_limited", "{s:s#}", "token_id", hash, TOKEN_ID_DIGITS);
    }
    err_t failure;
    err_set(&failure, ERR_UNAVAILABLE,
            "this token is past its rate limit of %g calls a second; retry in %.2f s", self->rate,
            wait);
    done(context, &(admission_t){.failure = &failure, .retry_after = wait});
}

static void admit(const check_t *check, const json_t *token)
{
    guard_t *self = check->guard;
    caller_t caller = {
        .project = params_string(token, "project"),
        .annotator = params_string(token, "annotator"),
        .expires = params_int(token, "ends"),
    };
    g_strlcpy(caller.seal, check->seal, sizeof caller.seal);
    for (role_t role = ROLE_ADMIN; role <= ROLE_WORKER; role <<= 1)
        if (g_strcmp0(params_string(token, "role"), role_name(role)) == 0)
            caller.role = role;
    /* Workers share a token, and call as often as the server has jobs. */
    bool limited = self->limit && caller.role != ROLE_WORKER;
    double wait = limited ? rate_limit_take(self->limit, check->hash, seconds_now()) : 0;
    if (wait > 0)
        slow_down(self, check->hash, wait, check->done, check->context);
    else
        check->done(check->context, &(admission_t){.caller = &caller});
}

static void on_checked(void *context, store_reply_t *reply, const err_t *failure)
{
    g_autofree check_t *check = context;
    if (reply)
        admit(check, reply->result);
    else
        check->done(check->context, &(admission_t){.failure = failure});
    g_free(check->hash);
    g_free(check->seal);
}

static void look_up(guard_t *self, const char *token, admission_fn *done, void *context)
{
    g_autofree char *hash = token_hash(token);
    /* Before Redis is asked, so that it does not feel a flood. */
    double wait = self->limit ? rate_limit_wait(self->limit, hash, seconds_now()) : 0;
    if (wait > 0) {
        slow_down(self, hash, wait, done, context);
        return;
    }
    json_auto_t *args = json_pack("{s:s}", "hash", hash);
    check_t check = {.guard = self,
                     .hash = g_steal_pointer(&hash),
                     .seal = token_seal(token),
                     .done = done,
                     .context = context};
    store_start(self->store, &(store_call_t){.function = "token_check", .args = args}, on_checked,
                g_memdup2(&check, sizeof check));
}

static void identify(void *self, const char *token, admission_fn *done, void *context)
{
    static const err_t missing = {ERR_DENIED, "this server needs a token"};
    if (!token)
        done(context, &(admission_t){.caller = &(caller_t){.role = ROLE_ADMIN}});
    else if (!*token)
        done(context, &(admission_t){.failure = &missing});
    else
        look_up(self, token, done, context);
}

guard_t *guard_new(service_t *service)
{
    guard_t *self = g_new0(guard_t, 1);
    self->store = service_store(service);
    self->rate = service_policy(service)->rate_limit;
    self->limit = self->rate > 0 ? rate_limit_new(self->rate) : NULL;
    service_set_guard(service, identify, self);
    return self;
}

void guard_destroy(guard_t **self_p)
{
    g_autofree guard_t *self = g_steal_pointer(self_p);
    if (self)
        rate_limit_destroy(&self->limit);
}
