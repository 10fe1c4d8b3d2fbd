#include "cartography/learn/task.h"

task_t task_parse(const char *name)
{
    for (task_t task = TASK_CLASSIFY; task <= TASK_REGRESS; task++)
        if (g_strcmp0(name, task_name(task)) == 0)
            return task;
    return TASK_CLASSIFY;
}

float *targets_balance(const targets_t *self)
{
    const task_type_t *type = task_type(self->task);
    if (!type->has_classes)
        return NULL;
    float *weights = g_new0(float, self->width);
    for (size_t i = 0; i < self->n; i++)
        targets_add_to(self, i, 1, weights);
    for (uint32_t c = 0; c < self->width; c++)
        weights[c] = type->balance(MAX(weights[c], 1), (float)self->n, self->width);
    return weights;
}
