#include "cartography/model/evaluation_classes.h"

#include "cartography/learn/outputs.h"

#include <stdlib.h>

strings_t *cuts_names(const cuts_t *self)
{
    strings_t *names = strings_new();
    for (size_t c = 0; c <= self->n; c++) {
        g_autofree char *name =
            c == 0        ? g_strdup_printf("below %g", self->at[0])
            : c < self->n ? g_strdup_printf("%g to %g", self->at[c - 1], self->at[c])
                          : g_strdup_printf(c == 1 ? "%g or above" : "above %g", self->at[c - 1]);
        strings_add(names, name);
    }
    return names;
}

static uint32_t class_of(const cuts_t *self, float score)
{
    uint32_t class = 0;
    while (class < self->n && score >= self->at[class])
        class ++;
    return self->n > 1 && score == self->at[self->n - 1] ? class - 1 : class;
}

targets_t *cuts_targets(const cuts_t *self, const targets_t *scores)
{
    targets_t *classes = targets_new(TASK_CLASSIFY, scores->n, (uint32_t)self->n + 1);
    for (size_t i = 0; i < scores->n; i++)
        classes->classes[i] = class_of(self, scores->values[i]);
    return classes;
}

static float *one_hot(const cuts_t *self, const float *scores, size_t n)
{
    float *outputs = g_new0(float, n *(self->n + 1));
    for (size_t i = 0; i < n; i++)
        outputs[i * (self->n + 1) + class_of(self, scores[i])] = 1;
    return outputs;
}

evaluation_t *cuts_evaluation(const cuts_t *self, const evaluation_t *scores)
{
    size_t n = scores->truth->n;
    evaluation_t *classes = g_new(evaluation_t, 1);
    *classes = (evaluation_t){.truth = cuts_targets(self, scores->truth),
                              .groups = g_memdup2(scores->groups, n * sizeof *scores->groups),
                              .runs = scores->runs,
                              .outputs = one_hot(self, scores->outputs, scores->runs * n),
                              .baseline = one_hot(self, scores->baseline, scores->runs * n)};
    return classes;
}

static int ascending(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

GArray *evaluation_confusions(const evaluation_t *self)
{
    const targets_t *truth = self->truth;
    size_t n = self->runs * truth->n;
    g_autofree uint64_t *pairs = g_new(uint64_t, n);
    for (size_t i = 0; i < n; i++)
        pairs[i] = (uint64_t)truth->classes[i % truth->n] << 32 |
                   outputs_best(self->outputs + i * truth->width, truth->width);
    qsort(pairs, n, sizeof *pairs, ascending);
    GArray *cells = g_array_new(false, false, sizeof(confusion_t));
    for (size_t i = 0, start = 0; i < n; i++) {
        if (i + 1 < n && pairs[i + 1] == pairs[i])
            continue;
        confusion_t cell = {.truth = (uint32_t)(pairs[i] >> 32),
                            .predicted = (uint32_t)pairs[i],
                            .items = (double)(i + 1 - start) / self->runs};
        g_array_append_val(cells, cell);
        start = i + 1;
    }
    return cells;
}
