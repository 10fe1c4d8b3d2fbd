#include "cartography/learn/targets.h"

#include <math.h>

/* One item's target, whatever the task. */
static size_t item_size(const targets_t *self)
{
    return self->task == TASK_CLASSIFY ? sizeof(uint32_t) : self->width * sizeof(float);
}

static char *item(const targets_t *self, size_t i)
{
    return (self->task == TASK_CLASSIFY ? (char *)self->classes : (char *)self->values) +
           i * item_size(self);
}

targets_t *targets_new(task_t task, size_t n, uint32_t width)
{
    targets_t *self = g_new(targets_t, 1);
    *self = (targets_t){.task = task, .n = n, .width = width};
    if (task == TASK_CLASSIFY)
        self->classes = g_new0(uint32_t, n + 1);
    else
        self->values = g_new0(float, n *width + 1);
    return self;
}

targets_t *targets_copy(const targets_t *self)
{
    targets_t *copy = targets_new(self->task, self->n, self->width);
    memcpy(item(copy, 0), item(self, 0), self->n * item_size(self));
    return copy;
}

void targets_destroy(targets_t **self_p)
{
    if (!*self_p)
        return;
    g_free((*self_p)->classes);
    g_free((*self_p)->values);
    g_clear_pointer(self_p, g_free);
}

targets_t *targets_select(const targets_t *self, const uint32_t *which, size_t n)
{
    targets_t *selected = targets_new(self->task, n, self->width);
    for (size_t i = 0; i < n; i++)
        memcpy(item(selected, i), item(self, which[i]), item_size(self));
    return selected;
}

float *targets_total(const targets_t *self, const uint32_t *which, size_t n)
{
    float *totals = g_new0(float, self->width);
    for (size_t i = 0; i < n; i++)
        targets_add_to(self, which[i], 1, totals);
    return totals;
}

bool targets_equal(const targets_t *self, size_t i, const targets_t *other, size_t j)
{
    return memcmp(item(self, i), item(other, j), item_size(self)) == 0;
}

bool targets_vary(const targets_t *self)
{
    for (size_t i = 1; i < self->n; i++)
        if (!targets_equal(self, i, self, 0))
            return true;
    return false;
}

void targets_spread(const targets_t *self, double *mean, double *deviation)
{
    double sum = 0, squares = 0, n = (double)MAX(self->n, 1);
    for (size_t i = 0; i < self->n; i++)
        sum += self->values[i];
    *mean = sum / n;
    for (size_t i = 0; i < self->n; i++)
        squares += (self->values[i] - *mean) * (self->values[i] - *mean);
    *deviation = squares > 0 ? sqrt(squares / n) : 1;
}

void targets_range(const targets_t *self, float *lowest, float *highest)
{
    *lowest = *highest = self->n ? self->values[0] : 0;
    for (size_t i = 1; i < self->n; i++) {
        *lowest = MIN(*lowest, self->values[i]);
        *highest = MAX(*highest, self->values[i]);
    }
}

void targets_pack(const targets_t *self, GByteArray *out)
{
    pack_u32(out, self->task);
    pack_u32(out, (uint32_t)self->n);
    pack_u32(out, self->width);
    pack_array(out, item(self, 0), self->n, item_size(self));
}

targets_t *targets_unpack(unpack_t *in)
{
    OWNED(targets) *self = g_new0(targets_t, 1);
    uint32_t task = unpack_u32(in);
    self->n = unpack_u32(in);
    self->width = unpack_u32(in);
    if (!unpack_require(in, task <= TASK_REGRESS && self->width <= TARGETS_MAX_WIDTH &&
                                (self->width > 0 || self->n == 0) &&
                                (task != TASK_REGRESS || self->width == 1)))
        return NULL;
    self->task = (task_t)task;
    if (task == TASK_CLASSIFY)
        self->classes = unpack_array(in, self->n, item_size(self));
    else
        self->values = unpack_array(in, self->n, item_size(self));
    for (size_t i = 0; self->classes && i < self->n; i++)
        unpack_require(in, self->classes[i] < self->width);
    for (size_t i = 0; self->values && i < self->n * self->width; i++)
        unpack_require(in, isfinite(self->values[i]));
    return in->failed ? NULL : g_steal_pointer(&self);
}
