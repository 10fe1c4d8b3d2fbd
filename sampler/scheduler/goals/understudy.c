#include "sampler/scheduler/goals/understudy.h"

#include "cartography/stats/describe.h"
#include "cartography/student/cascade.h"
#include "cartography/student/imputer.h"

#include <math.h>

enum {
    GAUGED_TEXTS = 4096,
    GAUGED_BYTES = 16 << 20,
    TEXTS_AT_ONCE = 256,
};

struct understudy {
    const project_model_t *model;
    space_t *ngrams;
    imputer_t *imputer;
    GHashTable *sampled;    /* the groups of the model's sample */
    float least_confidence; /* a text with less goes to the encoder */
    soundings_t soundings;
};

void understudy_destroy(understudy_t **self_p)
{
    g_autofree understudy_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    space_destroy(&self->ngrams);
    imputer_destroy(&self->imputer);
    g_hash_table_unref(self->sampled);
    g_free(self->soundings.groups);
    g_free(self->soundings.confidence);
}

static examples_t *made_up_examples(const understudy_t *self, const pool_view_t *view,
                                    const strings_t *texts, err_t *err)
{
    OWNED(examples) *plain = examples_from_texts(self->ngrams, texts, NULL, NULL);
    OWNED(vectors) *vectors = imputer_apply(self->imputer, plain->rows);
    return pool_view_featurize(view, texts, vectors, err);
}

static bool is_sampled(const understudy_t *self, uint32_t group)
{
    return g_hash_table_contains(self->sampled, GUINT_TO_POINTER(group));
}

static int learn(understudy_t *self, err_t *err)
{
    const pool_sample_t *sample = self->model->sample;
    g_autoptr(GPtrArray) frames = frames_new();
    g_ptr_array_add(frames, g_bytes_ref(sample->texts));
    g_ptr_array_add(frames, g_bytes_ref(sample->vectors));
    OWNED(strings) *texts = UNPACKED(strings, frames, 0, err);
    OWNED(vectors) *vectors = texts ? UNPACKED(vectors, frames, 1, err) : NULL;
    if (!vectors)
        return -1;
    OWNED(examples) *plain = examples_from_texts(self->ngrams, texts, NULL, NULL);
    self->imputer = imputer_new(self->model->labeler, plain->rows, vectors);
    for (size_t i = 0; i < sample->n; i++)
        g_hash_table_add(self->sampled, GUINT_TO_POINTER(sample->groups[i]));
    return 0;
}

static int take_soundings(understudy_t *self, const pool_view_t *view, const pool_census_t *census,
                          err_t *err)
{
    size_t most = MIN(census->n_groups, GAUGED_TEXTS);
    g_autofree uint32_t *shuffled = pool_census_shuffle(census);
    soundings_t *soundings = &self->soundings;
    soundings->groups = g_memdup2(shuffled, most * sizeof *shuffled);
    soundings->confidence = g_new(float, most + 1);
    for (size_t bytes = 0; soundings->n < most && bytes < GAUGED_BYTES;) {
        const uint32_t *groups = shuffled + soundings->n;
        OWNED(strings) *texts =
            pool_view_texts(view, groups, MIN(most - soundings->n, TEXTS_AT_ONCE), false, err);
        OWNED(examples) *examples = texts ? made_up_examples(self, view, texts, err) : NULL;
        if (!examples)
            return -1;
        OWNED(decisions) *decisions = project_model_decide(self->model, examples, groups);
        for (size_t i = 0; i < texts->n; i++)
            soundings->confidence[soundings->n++] = decisions->confidence[i];
        bytes += texts->starts[texts->n];
    }
    return 0;
}

/* Finds the confidence below which about as many texts lie as a cascade would have read. */
static int set_threshold(understudy_t *self, const pool_view_t *view, err_t *err)
{
    OWNED(pool_census) *census = pool_census_of_view(view, err);
    if (!census || take_soundings(self, view, census, err) < 0)
        return -1;
    const soundings_t *soundings = &self->soundings;
    g_autofree double *confidences = g_new(double, soundings->n + 1);
    size_t n = 0, n_open = census->n_groups - self->model->sample->n;
    for (size_t i = 0; i < soundings->n; i++)
        if (!is_sampled(self, soundings->groups[i]))
            confidences[n++] = soundings->confidence[i];
    g_autofree uint32_t *order = stats_order(confidences, n);
    size_t rank = n * cascade_budget(n_open) / MAX(n_open, 1);
    self->least_confidence = rank < n ? (float)confidences[order[rank]] : INFINITY;
    return 0;
}

soundings_t understudy_soundings(const understudy_t *self)
{
    return self->soundings;
}

int understudy_new(const project_model_t *model, const pool_view_t *view, understudy_t **self_p,
                   err_t *err)
{
    *self_p = NULL;
    if (!view->is_partial || !labeler_can_decide(model->labeler))
        return 0;
    OWNED(understudy) *self = g_new(understudy_t, 1);
    *self = (understudy_t){.model = model,
                           .ngrams = space_copy(view->ngrams),
                           .sampled = g_hash_table_new(NULL, NULL)};
    /* A score shows no doubt. */
    bool has_doubts = task_type(model->labeler->task)->has_classes;
    if (learn(self, err) < 0 || (has_doubts && set_threshold(self, view, err) < 0))
        return -1;
    *self_p = g_steal_pointer(&self);
    return 0;
}

examples_t *understudy_examples(const understudy_t *self, const pool_view_t *view,
                                const strings_t *texts, const uint32_t *groups, err_t *err)
{
    OWNED(examples) *examples = made_up_examples(self, view, texts, err);
    if (!examples)
        return NULL;
    OWNED(decisions) *first = project_model_decide(self->model, examples, groups);
    g_autofree uint32_t *places = g_new(uint32_t, texts->n + 1),
                        *rows = g_new(uint32_t, texts->n + 1);
    size_t n = 0;
    for (uint32_t i = 0; i < texts->n; i++) {
        if (groups[i] == ROW_REMOVED ||
            !(first->confidence[i] < self->least_confidence || is_sampled(self, groups[i])))
            continue;
        places[n] = i;
        rows[n++] = groups[i];
    }
    OWNED(vectors) *vectors = pool_view_vectors(view, rows, n, err);
    if (!vectors)
        return NULL;
    for (size_t k = 0; k < n; k++)
        vectors_get(vectors, k, examples->rows->dense + (size_t)places[k] * vectors->dim);
    return g_steal_pointer(&examples);
}
