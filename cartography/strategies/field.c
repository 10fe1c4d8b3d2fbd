#include "cartography/strategies/field.h"

#include "cartography/geometry/similarity.h"
#include "cartography/learn/outputs.h"
#include "cartography/stats/describe.h"
#include "cartography/strategies/worth.h"

static void gather(field_t *self)
{
    const examples_t *head = self->selection->head, *sample = self->selection->sample;
    g_autoptr(GHashTable) in_head = g_hash_table_new(g_int64_hash, g_int64_equal);
    rows_append(self->rows, head->rows);
    for (; self->n < head->rows->n; self->n++) {
        g_hash_table_add(in_head, &head->fingerprints[self->n]);
        self->entries[self->n] = (uint32_t)self->n;
        self->twins[self->n] = DESIGN_NO_TWIN;
    }
    for (uint32_t s = 0; s < sample->rows->n; s++) {
        const uint64_t *twin = g_hash_table_lookup(in_head, &sample->fingerprints[s]);
        size_t at = twin ? (size_t)(twin - head->fingerprints) : self->n++;
        if (!twin) {
            rows_add(self->rows, rows_get(sample->rows, s));
            self->entries[at] = (uint32_t)head->rows->n + s;
        }
        self->twins[at] = s;
        self->of_sample[s] = (uint32_t)at;
    }
}

static void predict(field_t *self)
{
    const fit_t *fit = self->selection->fit;
    self->outputs = g_new(float, self->n * fit->model->width + 1);
    linear_apply(fit->model, self->rows, self->outputs);
    g_autofree float *margins = g_new(float, self->n);
    outputs_margins(fit->task, self->outputs, self->n, fit->model->width, margins);
    g_autofree double *keys = stats_widen(margins, self->n);
    self->by_doubt = stats_order(keys, self->n);
}

static int appraise(field_t *self, err_t *err)
{
    const selection_t *selection = self->selection;
    survey_input_t input = {
        .labeled = selection->labeled,
        .skipped = selection->skipped,
        .sample = selection->sample->rows,
        .learner = selection->learner,
        .bounds = selection->spec->regions,
        .seed = selection->fit->seed,
    };
    if (!(self->survey = survey_new(&input, err)))
        return -1;
    g_auto(located_t) located = survey_locate(self->survey, self->rows);
    worth_estimate(selection, self->survey, self->rows, &located, self->worths);
    memcpy(self->homes, located.homes, self->n * sizeof *self->homes);
    return 0;
}

field_t *field_new(const selection_t *selection, err_t *err)
{
    size_t room = selection->head->rows->n + selection->sample->rows->n;
    OWNED(field) *self = g_new(field_t, 1);
    *self = (field_t){
        .selection = selection,
        .rows = rows_select(selection->head->rows, NULL, 0),
        .entries = g_new(uint32_t, room),
        .twins = g_new(uint32_t, room),
        .of_sample = g_new(uint32_t, room),
        .homes = g_new0(uint32_t, room),
        .worths = g_new(double, room),
    };
    gather(self);
    predict(self);
    for (size_t i = 0; i < self->n; i++)
        self->worths[i] = 1;
    if (!g_str_equal(selection->spec->g, "none") && appraise(self, err) < 0)
        return NULL;
    return g_steal_pointer(&self);
}

void field_destroy(field_t **self_p)
{
    g_autofree field_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    rows_destroy(&self->rows);
    g_free(self->entries);
    g_free(self->twins);
    g_free(self->of_sample);
    g_free(self->outputs);
    g_free(self->by_doubt);
    survey_destroy(&self->survey);
    g_free(self->homes);
    g_free(self->worths);
}
