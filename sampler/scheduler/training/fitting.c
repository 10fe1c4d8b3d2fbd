#include "sampler/scheduler/training/fitting.h"

#include "sampler/formats/targets.h"
#include "sampler/scheduler/training/class_names.h"
#include "sampler/scheduler/training/pool_census.h"
#include "sampler/scheduler/training/suggested.h"
#include "sampler/service/operations/round_options.h"
#include "sampler/store/vectors.h"
#include "workers/jobs/workbench.h"

/* Whether the project has `named` classes, and the kind of its `goal`. */
static json_t *read_aims(const errand_t *errand, err_t *err)
{
    return store_ask(errand->workshop->store, "aims", errand->project, NULL, err);
}

static int list_classes(fitting_t *self, const json_t *aims, err_t *err)
{
    const pool_view_t *view = self->view;
    self->task = task_parse(self->labels->task);
    bool has_classes = task_type(self->task)->has_classes;
    self->classes = has_classes ? labels_classes(self->labels->labels) : strings_new();
    size_t n_used = self->classes->n;
    if (has_classes && suggested_read(view, &self->suggestions, &self->classes, err) < 0)
        return -1;
    bool has_encoder = view->vectors && !g_str_equal(view->vectors, IMPORTED_VECTORS);
    bool is_named = has_classes && has_encoder && params_flag(aims, "named");
    const char *goal = params_string(aims, "goal");
    /* In a search for one class, the strategy's own model does better once it has both kinds. */
    bool searches = g_strcmp0(goal, "recall") == 0 && n_used > 1;
    self->is_guided = (is_named && !searches) || (has_classes && g_strcmp0(goal, "accuracy") == 0);
    if (!is_named)
        return 0;
    OWNED(class_names) *named = class_names_of(view, self->classes, err);
    if (!named)
        return -1;
    strings_destroy(&self->classes);
    self->classes = strings_copy(named->classes);
    self->names = g_bytes_ref(named->vectors);
    return 0;
}

static int pack_answers(fitting_t *self, const json_t *aims, err_t *err)
{
    const labels_t *labels = self->labels;
    GBytes **frames = self->frames;
    if (list_classes(self, aims, err) < 0)
        return -1;
    OWNED(targets) *targets =
        labels_to_targets(labels->labels, NULL, self->task, self->classes, err);
    if (!targets)
        return -1;
    frames[FRAME_SPACE] = g_bytes_ref(self->view->packed_space);
    frames[FRAME_CLASSES] = PACKED(strings_pack, self->classes);
    frames[FRAME_TARGETS] = PACKED(targets_pack, targets);
    if (pool_view_pack_rows(self->view, labels->groups, labels->n, &frames[FRAME_TEXTS],
                            &frames[FRAME_VECTORS], err) < 0)
        return -1;
    if (labels->n_skipped == 0)
        return 0;
    return pool_view_pack_rows(self->view, labels->skipped, labels->n_skipped,
                               &frames[FRAME_SKIPPED_TEXTS], &frames[FRAME_SKIPPED_VECTORS], err);
}

fitting_t *fitting_new(const errand_t *errand, json_t *options, labels_t *labels, bool may_wait,
                       err_t *err)
{
    OWNED(fitting) *self = g_new(fitting_t, 1);
    *self = (fitting_t){.options = json_incref(options), .labels = labels};
    if (round_options_complete(options, err) < 0 ||
        policy_check_models(errand->workshop->policy, options, err) < 0)
        return NULL;
    json_auto_t *aims = read_aims(errand, err);
    if (!aims)
        return NULL;
    self->view = pool_view_new(errand, options, may_wait, err);
    if (!self->view || pack_answers(self, aims, err) < 0)
        return NULL;
    return g_steal_pointer(&self);
}

fitting_t *fitting_of_round(const errand_t *errand, stored_round_t *stored, err_t *err)
{
    OWNED(fitting) *self = g_new(fitting_t, 1);
    *self = (fitting_t){.options = json_incref(json_object_get(stored->record, "options")),
                        .labels = g_steal_pointer(&stored->labels)};
    g_autoptr(GPtrArray) frames = frames_new();
    g_ptr_array_add(frames, g_bytes_ref(stored->space));
    OWNED(space) *space = UNPACKED(space, frames, 0, err);
    if (!space || round_options_complete(self->options, err) < 0)
        return NULL;
    size_t n_shards = (size_t)params_int(stored->record, "shards");
    self->view = pool_view_in_space(errand, n_shards, space, self->options, err);
    json_auto_t *aims = self->view ? read_aims(errand, err) : NULL;
    if (!aims || pack_answers(self, aims, err) < 0)
        return NULL;
    return g_steal_pointer(&self);
}

void fitting_destroy(fitting_t **self_p)
{
    g_autofree fitting_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    pool_view_destroy(&self->view);
    json_decref(self->options);
    labels_destroy(&self->labels);
    suggestions_destroy(&self->suggestions);
    strings_destroy(&self->classes);
    g_bytes_unref(self->names);
    for (size_t i = 0; i < N_ROUND_FRAMES; i++)
        g_bytes_unref(self->frames[i]);
}

examples_t *fitting_labeled(const fitting_t *self, err_t *err)
{
    pool_sample_t frames = {.texts = self->frames[FRAME_TEXTS],
                            .vectors = self->frames[FRAME_VECTORS]};
    OWNED(examples) *labeled = pool_sample_examples(&frames, self->view, err);
    if (!labeled || !(labeled->targets = labels_to_targets(self->labels->labels, NULL, self->task,
                                                           self->classes, err)))
        return NULL;
    return g_steal_pointer(&labeled);
}

question_t fitting_question(const fitting_t *self)
{
    const space_t *space = self->view->space;
    return (question_t){.dense_dim = space->dense_dim,
                        .sparse_dim = space_sparse_dim(space),
                        .task = self->task,
                        .width =
                            task_type(self->task)->has_classes ? (uint32_t)self->classes->n : 1,
                        .n_labeled = self->labels->n,
                        .n_rows = self->view->pool.n_shards * SHARD_ROWS};
}

static GBytes *frame_or_empty(GBytes *bytes)
{
    return bytes ? g_bytes_ref(bytes) : g_bytes_new(NULL, 0);
}

job_request_t fitting_request(const fitting_t *self, const char *kind)
{
    job_request_t request = pool_view_request(self->view, kind);
    json_object_set_new(request.params, "options", params_pick(round_params, self->options));
    for (size_t i = 0; i < N_ROUND_FRAMES; i++)
        g_ptr_array_add(request.inputs, frame_or_empty(self->frames[i]));
    return request;
}

void fitting_set_frame(job_request_t *request, round_frame_t frame, GBytes *bytes)
{
    g_bytes_unref(request->inputs->pdata[frame]);
    request->inputs->pdata[frame] = frame_or_empty(bytes);
}

message_t *fitting_run_here(const job_request_t *request, learner_job_fn *job,
                            const learner_t *learner, err_t *err)
{
    OWNED(workbench) *bench = workbench_new(NULL, NULL);
    OWNED(message) *reply = message_reply(NULL, json_object(), NULL);
    job_t here = {.bench = bench,
                  .params = request->params,
                  .inputs = request->inputs,
                  .result = message_result(reply),
                  .outputs = reply->frames};
    return job(&here, learner, err) < 0 ? NULL : g_steal_pointer(&reply);
}

fit_t *fitting_read_fit(const fitting_t *self, const message_t *reply, err_t *err)
{
    if (reply->frames->len != 2) {
        err_set(err, ERR_INPUT, "the fit job gave no model and map");
        return NULL;
    }
    question_t question = fitting_question(self);
    OWNED(fit) *fit = UNPACKED(fit, reply->frames, 0, err);
    if (!fit || fit_check(fit, &question, err) < 0)
        return NULL;
    if (!fit->map && g_bytes_get_size(reply->frames->pdata[1]) == 0)
        return g_steal_pointer(&fit);
    OWNED(data_map) *map = UNPACKED(data_map, reply->frames, 1, err);
    return map && fit_check_map(map, &question, err) == 0 ? g_steal_pointer(&fit) : NULL;
}
