/* A bucket is kept as one number: the time at which it will be full again. */
#include "sampler/service/access/rate_limit.h"

enum {
    SWEEP_SECONDS = 60
};

struct rate_limit {
    double cost, depth; /* of a call and of a bucket, in seconds */
    GHashTable *full_at;
    double swept;
};

rate_limit_t *rate_limit_new(double calls_a_second)
{
    rate_limit_t *self = g_new0(rate_limit_t, 1);
    self->cost = 1 / calls_a_second;
    self->depth = MAX(1, self->cost);
    self->full_at = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return self;
}

void rate_limit_destroy(rate_limit_t **self_p)
{
    g_autofree rate_limit_t *self = g_steal_pointer(self_p);
    if (self)
        g_hash_table_unref(self->full_at);
}

static double debt(const rate_limit_t *self, const char *name, double now)
{
    const double *full_at = g_hash_table_lookup(self->full_at, name);
    return full_at ? MAX(*full_at - now, 0) : 0;
}

double rate_limit_wait(const rate_limit_t *self, const char *name, double now)
{
    double wait = debt(self, name, now) + self->cost - self->depth;
    return wait > 1e-6 ? wait : 0; /* less is rounding */
}

static gboolean is_full(void *name G_GNUC_UNUSED, void *full_at, void *now)
{
    return *(double *)full_at <= *(double *)now;
}

double rate_limit_take(rate_limit_t *self, const char *name, double now)
{
    double wait = rate_limit_wait(self, name, now);
    if (wait > 0)
        return wait;
    if (now > self->swept + SWEEP_SECONDS) {
        g_hash_table_foreach_remove(self->full_at, is_full, &now);
        self->swept = now;
    }
    double full_at = now + debt(self, name, now) + self->cost;
    g_hash_table_insert(self->full_at, g_strdup(name), g_memdup2(&full_at, sizeof full_at));
    return 0;
}
