#include "cartography/learn/learner.h"

outcome_t *outcome_new(const lesson_t *lesson)
{
    outcome_t *self = g_new0(outcome_t, 1);
    self->epochs = lesson->epochs;
    self->width = lesson->train->targets->width;
    size_t per_item = (size_t)self->epochs * self->width;
    self->train_outputs = g_new0(float, lesson->train->rows->n *per_item + 1);
    if (lesson->probe)
        self->probe_outputs = g_new0(float, lesson->probe->rows->n *per_item + 1);
    return self;
}

void outcome_destroy(outcome_t **self_p)
{
    outcome_t *self = *self_p;
    if (!self)
        return;
    g_free(self->train_outputs);
    g_free(self->probe_outputs);
    rows_destroy(&self->train_representations);
    rows_destroy(&self->probe_representations);
    linear_destroy(&self->linear);
    g_bytes_unref(self->state);
    g_clear_pointer(self_p, g_free);
}

void learner_destroy(learner_t **self_p)
{
    if (*self_p && (*self_p)->free)
        (*self_p)->free(*self_p);
    *self_p = NULL;
}
