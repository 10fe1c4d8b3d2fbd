#include "sampler/scheduler/training/project_model.h"

#include "sampler/scheduler/training/parcels.h"
#include "sampler/scheduler/training/suggested.h"

#include <xxhash.h>

static void clear(void *data)
{
    project_model_t *self = data;
    labeler_destroy(&self->labeler);
    strings_destroy(&self->classes);
    pool_sample_destroy(&self->sample);
    g_free(self->confidence);
    suggestions_destroy(&self->suggestions);
    pool_sample_destroy(&self->suggested);
}

void project_model_destroy(project_model_t **self_p)
{
    if (*self_p)
        g_atomic_rc_box_release_full(g_steal_pointer(self_p), clear);
}

/* Equal for requests that give equal models. Caller frees. */
static char *digest(const job_request_t *request, const suggestions_t *suggestions)
{
    uint64_t hash = (uint64_t)params_int(json_object_get(request->params, "options"), "seed");
    hash ^= suggestions ? (uint64_t)suggestions->version << 32 : 0;
    for (size_t i = 0; i < request->inputs->len; i++) {
        unpack_t frame = frames_unpack(request->inputs, i);
        hash = XXH3_64bits_withSeed(frame.next, frame.left, hash);
    }
    return g_strdup_printf("%" G_GINT64_MODIFIER "x", hash);
}

static int read_reply(project_model_t *self, const fitting_t *fitting, const message_t *reply,
                      err_t *err)
{
    unpack_t in = frames_unpack(reply->frames, 0);
    self->labeler =
        labeler_unpack(&in, fitting->task, fitting_question(fitting).width, fitting->view->space);
    if (unpack_finish(&in, "model of the train job", err) < 0)
        return -1;
    if (!labeler_can_decide(self->labeler) || !task_type(fitting->task)->has_classes)
        return 0;
    in = frames_unpack(reply->frames, 1);
    self->confidence = unpack_array(&in, self->sample->n, sizeof *self->confidence);
    for (size_t i = 0; self->confidence && i < self->sample->n; i++)
        unpack_require(&in, self->confidence[i] >= 0 && self->confidence[i] <= 1);
    return unpack_finish(&in, "confidences of the train job", err);
}

static void add_hints(job_request_t *request, const fitting_t *fitting, const pool_sample_t *sample,
                      const pool_sample_t *suggested)
{
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(groups, fitting->labels->groups, (unsigned)fitting->labels->n);
    g_array_append_vals(groups, sample->groups, (unsigned)sample->n);
    if (suggested) {
        g_array_append_vals(groups, suggested->groups, (unsigned)suggested->n);
        fitting_set_frame(request, FRAME_SUGGESTED_TEXTS, suggested->texts);
        fitting_set_frame(request, FRAME_SUGGESTED_VECTORS, suggested->vectors);
    }
    OWNED(hints) *hints = suggestions_on(fitting->suggestions, fitting->classes,
                                         (const uint32_t *)(void *)groups->data, groups->len);
    g_autoptr(GBytes) frame = PACKED(hints_pack, hints);
    fitting_set_frame(request, FRAME_HINTS, frame);
}

project_model_t *project_model_of(const fitting_t *fitting, trainer_place_t place, err_t *err)
{
    const pool_view_t *view = fitting->view;
    OWNED(pool_sample) *sample = pool_sample_of(view, err);
    if (!sample)
        return NULL;
    g_auto(job_request_t) request = fitting_request(fitting, "train");
    json_object_set_new(request.params, "beyond_pool", json_real(sample->beyond));
    fitting_set_frame(&request, FRAME_NAMES, fitting->names);
    fitting_set_frame(&request, FRAME_SAMPLE_TEXTS, sample->texts);
    fitting_set_frame(&request, FRAME_SAMPLE_VECTORS, sample->vectors);
    suggestions_t *suggestions = fitting->suggestions;
    OWNED(pool_sample) *suggested = NULL;
    if (suggestions &&
        suggested_sample(view, suggestions, sample, fitting->labels, &suggested, err) < 0)
        return NULL;
    if (suggestions)
        add_hints(&request, fitting, sample, suggested);
    g_autofree char *key = digest(&request, suggestions);
    OWNED(project_model) *self = pool_notes_recall(view->notes, "project model", key);
    if (self)
        return g_steal_pointer(&self);

    progress_report(view->errand.progress, "training the project's model", 0, 0);
    OWNED(message) *reply = place == TRAIN_HERE
                                ? fitting_run_here(&request, train_job_with, NULL, err)
                                : parcels_run(view->errand.workshop, &request, err);
    self = g_atomic_rc_box_new(project_model_t);
    *self =
        (project_model_t){.classes = strings_copy(fitting->classes),
                          .sample = g_steal_pointer(&sample),
                          .suggestions = suggestions ? g_atomic_rc_box_acquire(suggestions) : NULL,
                          .suggested = g_steal_pointer(&suggested)};
    if (!reply || read_reply(self, fitting, reply, err) < 0)
        return NULL;
    pool_notes_keep(view->notes, "project model", key, self, clear);
    return g_steal_pointer(&self);
}

project_model_t *project_model_of_round(const fitting_t *fitting, int64_t round, err_t *err)
{
    project_model_t *self = project_model_of(fitting, TRAIN_HERE, err);
    g_autofree char *key = g_strdup_printf("%" G_GINT64_FORMAT, round);
    if (self)
        pool_notes_keep(fitting->view->notes, "project model of a round", key, self, clear);
    return self;
}

project_model_t *project_model_recall(pool_notes_t *notes, int64_t round)
{
    g_autofree char *key = g_strdup_printf("%" G_GINT64_FORMAT, round);
    return pool_notes_recall(notes, "project model of a round", key);
}

decisions_t *project_model_decide(const project_model_t *self, const examples_t *examples,
                                  const uint32_t *groups)
{
    OWNED(hints) *hints = NULL;
    if (self->suggestions && groups)
        hints = suggestions_on(self->suggestions, self->classes, groups, examples->rows->n);
    return labeler_decide(self->labeler, examples, hints);
}

GBytes *project_model_frame(const project_model_t *self)
{
    OWNED(linear) *model = labeler_scan_model(self->labeler);
    return model ? PACKED(linear_pack, model) : NULL;
}
