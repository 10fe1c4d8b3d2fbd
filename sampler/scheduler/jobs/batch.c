#include "sampler/scheduler/jobs/batch.h"

#include "cartography/base/rng.h"

#include <xxhash.h>

enum {
    MOST_LOSSES = 3,
    MOST_CACHED_UNITS = 1 << 20, /* remembered for one worker */
};

batch_t *batch_new(const job_request_t *request, const spread_t *spread)
{
    batch_t *self = g_new0(batch_t, 1);
    self->request = request;
    self->spread = spread;
    self->n_units = spread ? spread->n_units : 1;
    self->n_done = spread ? spread->first_unit : 0;
    self->n_waiting = self->n_units - self->n_done;
    self->waiting = g_new(bool, self->n_units);
    for (size_t unit = 0; unit < self->n_units; unit++)
        self->waiting[unit] = unit >= self->n_done;
    self->losses = g_new0(uint8_t, self->n_units);
    if (spread && spread->cache_name)
        self->cache_seed = XXH3_64bits(spread->cache_name, strlen(spread->cache_name));
    if (request->inputs)
        frames_check(request->inputs, &self->failure);
    self->served_at = self->staffed_at = g_get_monotonic_time();
    return self;
}

void finished_job_destroy(finished_job_t **self_p)
{
    finished_job_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    message_destroy(&self->reply);
    g_array_unref(self->units);
    g_free(self);
}

void batch_destroy(batch_t **self_p)
{
    batch_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    for (finished_job_t *job; (job = g_queue_pop_head(&self->finished));)
        finished_job_destroy(&job);
    g_free(self->waiting);
    g_free(self->losses);
    g_free(self->last_loss);
    g_free(self->stage);
    g_free(self);
}

static void *unit_name(const batch_t *self, size_t unit)
{
    return GSIZE_TO_POINTER(rng_mix(self->cache_seed, unit));
}

static bool cached_by_any(const batch_t *self, size_t unit, const GPtrArray *caches)
{
    for (unsigned i = 0; i < caches->len; i++)
        if (g_hash_table_contains(caches->pdata[i], unit_name(self, unit)))
            return true;
    return false;
}

static void take_unit(batch_t *self, size_t unit, GArray *units)
{
    uint32_t number = (uint32_t)unit;
    g_array_append_val(units, number);
    self->waiting[unit] = false;
    self->n_waiting--;
}

/* Those that this worker alone has come first, so that it leaves the others what they can use. */
static void take_cached(batch_t *self, GHashTable *cached, const GPtrArray *others, size_t most,
                        GArray *units)
{
    for (int shared = 0; shared < 2; shared++)
        for (size_t unit = 0; unit < self->n_units && units->len < most; unit++)
            if (self->waiting[unit] && g_hash_table_contains(cached, unit_name(self, unit)) &&
                (shared || !cached_by_any(self, unit, others)))
                take_unit(self, unit, units);
}

static void take_fresh(batch_t *self, const GPtrArray *others, size_t most, GArray *units)
{
    for (size_t unit = 0; unit < self->n_units && units->len < most; unit++)
        if (self->waiting[unit] && !cached_by_any(self, unit, others))
            take_unit(self, unit, units);
    if (units->len > 0)
        return;
    /* From the end, which their holder would reach last. A newcomer gains its share this way, a
     * little in each round, and no round waits for half a pool to be loaded again. */
    for (size_t unit = self->n_units; unit-- > 0 && units->len < most;)
        if (self->waiting[unit])
            take_unit(self, unit, units);
}

static size_t divide_up(size_t n, size_t divisor)
{
    return (n + divisor - 1) / divisor;
}

GArray *batch_take(batch_t *self, GHashTable *cached, const GPtrArray *others)
{
    GArray *units = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    self->served_at = g_get_monotonic_time();
    if (!self->spread) {
        take_unit(self, 0, units);
        return units;
    }
    size_t share = divide_up(self->n_units - self->spread->first_unit, others->len + 1);
    if (self->spread->cache_name) {
        size_t n_jobs = divide_up(share, self->spread->most_cached);
        take_cached(self, cached, others, divide_up(share, n_jobs), units);
    }
    if (units->len == 0)
        take_fresh(self, others, MIN(share, self->spread->most_fresh), units);
    return units;
}

void batch_finish(batch_t *self, message_t *reply, GArray *units, GHashTable *cached)
{
    if (g_hash_table_size(cached) > MOST_CACHED_UNITS)
        g_hash_table_remove_all(cached);
    for (unsigned i = 0; self->spread && self->spread->cache_name && i < units->len; i++)
        g_hash_table_add(cached, unit_name(self, g_array_index(units, uint32_t, i)));
    finished_job_t *job = g_new(finished_job_t, 1);
    *job = (finished_job_t){reply, units};
    g_queue_push_tail(&self->finished, job);
}

void batch_put_back(batch_t *self, const GArray *units, const char *reason)
{
    if (reason) {
        g_free(self->last_loss);
        self->last_loss = g_strdup(reason);
    }
    for (unsigned i = 0; i < units->len; i++) {
        uint32_t unit = g_array_index(units, uint32_t, i);
        self->waiting[unit] = true;
        self->n_waiting++;
        if (reason && ++self->losses[unit] >= MOST_LOSSES)
            err_set(&self->failure, ERR_SYSTEM, "the %s job was given up after %d tries; last, %s",
                    self->request->kind, MOST_LOSSES, reason);
    }
}
