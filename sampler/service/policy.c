#include "sampler/service/policy.h"

#define FIELD(name) .offset = offsetof(policy_t, name)

const param_t policy_params[] = {
    {"max_leases", PARAM_INT, "N", "Items that one annotator may hold in a project at once",
     .min = 1, .max = 1e9, FIELD(max_leases)},
    {"max_lease_ttl", PARAM_INT, "SECONDS",
     "The longest that a lease may last before it is renewed", .min = 1, .max = POLICY_LONGEST_TTL,
     FIELD(max_lease_ttl)},
    {"rate_limit", PARAM_REAL, "N", "Calls a second that each token may make, but for workers'",
     .min = 0.01, .max = 1e6, FIELD(rate_limit)},
    {"token_ttl", PARAM_INT, "SECONDS", "How long a new token lasts, unless it is made with --ttl",
     .min = 1, .max = POLICY_LONGEST_TTL, FIELD(token_ttl)},
    {"allow_encoder", PARAM_STRINGS, "MODEL",
     "Let projects load this encoder, and no model that is not listed; may be repeated",
     .max = POLICY_MAX_MODELS, FIELD(allow_encoder)},
    {"allow_learner", PARAM_STRINGS, "NAME", "The same for a learner; sgd is always allowed",
     .max = POLICY_MAX_MODELS, FIELD(allow_learner)},
    {0},
};

static int check_listed(const char *const *allowed, const json_t *options, const char *kind,
                        const char *harmless, err_t *err)
{
    const char *name = params_string(options, kind);
    if (!name || !*name || g_str_equal(name, harmless) || g_strv_contains(allowed, name))
        return 0;
    g_autofree char *list = g_strjoinv(", ", (char **)allowed);
    return err_set(err, ERR_DENIED,
                   "this server does not allow the %s \"%.200s\": its --allow-%s lists %s", kind,
                   name, kind, *list ? list : "none");
}

int policy_check_models(const policy_t *self, const json_t *options, err_t *err)
{
    /* Either kind makes a worker fetch or read what it names, so one list closes both ways. */
    if (!self->allow_encoder[0] && !self->allow_learner[0])
        return 0;
    if (check_listed(self->allow_encoder, options, "encoder", "none", err) < 0)
        return -1;
    return check_listed(self->allow_learner, options, "learner", "sgd", err);
}
