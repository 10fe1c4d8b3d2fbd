#include "workers/jobs/round_jobs.h"

#include "cartography/round/strategy.h"
#include "proto/params.h"
#include "workers/jobs/workbench.h"

/* A job's inputs, decoded. The space, the fit and the labeled items stay on the workbench. */
typedef struct {
    round_spec_t spec;
    strings_t *classes;
} inputs_t;

static void inputs_destroy(inputs_t **self_p)
{
    inputs_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    strings_destroy(&self->classes);
    g_free(self);
}

/* Whether `source` holds the same bytes as the frames from `first` to `last`. It does afterwards.
 */
static bool seen_before(GPtrArray *source, const job_t *job, unsigned first, unsigned last)
{
    bool same = source->len > 0;
    for (unsigned i = first; same && i <= last; i++)
        same = source->pdata[i - first] == job->inputs->pdata[i] ||
               g_bytes_equal(source->pdata[i - first], job->inputs->pdata[i]);
    g_ptr_array_set_size(source, 0);
    for (unsigned i = first; i <= last; i++)
        g_ptr_array_add(source, g_bytes_ref(job->inputs->pdata[i]));
    return same;
}

static bool has_frame(const job_t *job, round_frame_t frame)
{
    return job_input(job, frame).left > 0;
}

static inputs_t *read_inputs(job_t *job, err_t *err)
{
    json_t *options = json_object_get(job->params, "options");
    if (job->inputs->len != N_ROUND_FRAMES || !json_is_object(options)) {
        err_set(err, ERR_USAGE, "the job needs options and %d frames", N_ROUND_FRAMES);
        return NULL;
    }
    if (params_check((const param_t *[]){round_params, NULL}, options, err) < 0)
        return NULL;
    OWNED(inputs) *self = g_new0(inputs_t, 1);
    params_bind(round_params, options, &self->spec);
    self->classes = UNPACKED(strings, job->inputs, FRAME_CLASSES, err);
    self->spec.classes = self->classes;
    self->spec.gauge = params_flag(job->params, "gauge");
    if (!self->classes || round_spec_check(&self->spec, err) < 0)
        return NULL;

    workbench_t *bench = job->bench;
    if (!seen_before(bench->space_source, job, FRAME_SPACE, FRAME_SPACE) || !bench->space) {
        space_destroy(&bench->space);
        bench->space = UNPACKED(space, job->inputs, FRAME_SPACE, err);
    }
    return bench->space ? g_steal_pointer(&self) : NULL;
}

static examples_t *featurize_labeled(const job_t *job, err_t *err)
{
    space_t *space = job->bench->space;
    OWNED(strings) *texts = UNPACKED(strings, job->inputs, FRAME_TEXTS, err);
    OWNED(targets) *targets = texts ? UNPACKED(targets, job->inputs, FRAME_TARGETS, err) : NULL;
    OWNED(vectors) *vectors = NULL;
    if (!targets ||
        (space->dense_dim && !(vectors = UNPACKED(vectors, job->inputs, FRAME_VECTORS, err))))
        return NULL;
    if (targets->n != texts->n) {
        err_set(err, ERR_INPUT, "the labeled texts and their targets do not match");
        return NULL;
    }
    OWNED(featurizer) *featurizer = featurizer_new(feature_choice_of(space, NULL), NULL, err);
    examples_t *labeled = featurizer_examples(featurizer, texts, vectors, &space, NULL, err);
    if (!labeled)
        return NULL;
    labeled->targets = g_steal_pointer(&targets);
    labeled->texts = g_steal_pointer(&texts);
    return labeled;
}

static const examples_t *read_labeled(job_t *job, err_t *err)
{
    workbench_t *bench = job->bench;
    if (!seen_before(bench->labeled_source, job, FRAME_SPACE, FRAME_VECTORS) || !bench->labeled) {
        examples_destroy(&bench->labeled);
        bench->labeled = featurize_labeled(job, err);
    }
    return bench->labeled;
}

static const fit_t *read_fit(job_t *job, err_t *err)
{
    workbench_t *bench = job->bench;
    if (!seen_before(bench->fit_source, job, FRAME_FIT, FRAME_FIT) || !bench->fit) {
        fit_destroy(&bench->fit);
        bench->fit = UNPACKED(fit, job->inputs, FRAME_FIT, err);
    }
    if (bench->fit && !fit_matches(bench->fit, bench->space)) {
        err_set(err, ERR_INPUT, "the model was fitted to other features");
        return NULL;
    }
    return bench->fit;
}

static int count_shards(void *counts, features_t *const *shards,
                        const uint32_t *numbers G_GNUC_UNUSED, size_t n, err_t *err G_GNUC_UNUSED)
{
    shards_count(shards, n, counts);
    return 0;
}

int count_job(job_t *job, err_t *err)
{
    OWNED(doc_counts) *counts = doc_counts_new();
    if (shard_cache_visit(job->bench->shards, job, count_shards, counts, err) < 0)
        return -1;
    g_ptr_array_add(job->outputs, PACKED(doc_counts_pack, counts));
    return 0;
}

int fit_job_with(job_t *job, const learner_t *learner, err_t *err)
{
    OWNED(inputs) *inputs = read_inputs(job, err);
    const examples_t *labeled = inputs ? read_labeled(job, err) : NULL;
    fit_t *fit = labeled ? round_fit(&inputs->spec, labeled, learner, err) : NULL;
    if (!fit)
        return -1;
    g_ptr_array_add(job->outputs, PACKED(fit_pack, fit));
    g_ptr_array_add(job->outputs,
                    fit->map ? PACKED(data_map_pack, fit->map) : g_bytes_new(NULL, 0));
    json_object_update_new(
        job->result,
        json_pack("{s:s, s:I, s:I, s:I, s:I, s:I}", "strategy", fit->strategy->name, "ranked",
                  (json_int_t)fit->quota.ranked, "expanded", (json_int_t)fit->quota.expanded,
                  "drawn", (json_int_t)fit->quota.drawn, "sampled", (json_int_t)fit->quota.sampled,
                  "watched", (json_int_t)fit->quota.watched));

    workbench_t *bench = job->bench;
    fit_destroy(&bench->fit);
    bench->fit = fit;
    g_ptr_array_set_size(bench->fit_source, 0);
    g_ptr_array_add(bench->fit_source, g_bytes_ref(job->outputs->pdata[0]));
    return 0;
}

int fit_job(job_t *job, err_t *err)
{
    return fit_job_with(job, NULL, err);
}

typedef struct {
    const round_spec_t *spec;
    const fit_t *fit;
    const space_t *space;
    unpack_t eligible;
    candidates_t *found;
} scan_t;

static int scan_shards(void *context, features_t *const *shards, const uint32_t *numbers, size_t n,
                       err_t *err)
{
    scan_t *scan = context;
    g_autofree scan_shard_t *views = g_new(scan_shard_t, n + 1);
    for (size_t i = 0; i < n; i++) {
        size_t first_row = (size_t)numbers[i] * SHARD_ROWS;
        if (first_row + SHARD_ROWS > scan->eligible.left * 8 ||
            !features_cover(shards[i], scan->space))
            return err_set(err, ERR_INPUT, "shard %u does not suit the scan", numbers[i]);
        views[i] =
            (scan_shard_t){shards[i], (uint32_t)first_row, scan->eligible.next + first_row / 8};
    }
    candidates_t *part = round_scan(scan->spec, scan->fit, scan->space, views, n);
    candidates_absorb(&scan->found, part, &scan->fit->quota);
    return 0;
}

void candidates_absorb(candidates_t **all, candidates_t *part, const quota_t *quota)
{
    candidates_t *parts[] = {*all, part};
    *all = parts[0] ? candidates_merge(parts, 2, quota) : g_steal_pointer(&parts[1]);
    candidates_destroy(&parts[0]);
    candidates_destroy(&parts[1]);
}

int scan_job(job_t *job, err_t *err)
{
    OWNED(inputs) *inputs = read_inputs(job, err);
    const fit_t *fit = inputs ? read_fit(job, err) : NULL;
    if (!fit)
        return -1;
    scan_t scan = {&inputs->spec, fit, job->bench->space, job_input(job, FRAME_ELIGIBLE)};
    int status = shard_cache_visit(job->bench->shards, job, scan_shards, &scan, err);
    if (status == 0)
        g_ptr_array_add(job->outputs, PACKED(candidates_pack, scan.found));
    candidates_destroy(&scan.found);
    return status;
}

static candidates_t *read_candidates(const job_t *job, err_t *err)
{
    OWNED(candidates) *candidates = UNPACKED(candidates, job->inputs, FRAME_CANDIDATES, err);
    if (!candidates || !has_frame(job, FRAME_CANDIDATE_TEXTS))
        return g_steal_pointer(&candidates);
    examples_t *head = candidates->head;
    strings_destroy(&head->texts);
    head->texts = UNPACKED(strings, job->inputs, FRAME_CANDIDATE_TEXTS, err);
    if (head->texts && head->texts->n == head->rows->n)
        return g_steal_pointer(&candidates);
    err_set(err, ERR_INPUT, "the candidates and their texts do not match");
    return NULL;
}

int select_job_with(job_t *job, const learner_t *learner, err_t *err)
{
    OWNED(inputs) *inputs = read_inputs(job, err);
    const examples_t *labeled = inputs ? read_labeled(job, err) : NULL;
    const fit_t *fit = labeled ? read_fit(job, err) : NULL;
    OWNED(candidates) *candidates = fit ? read_candidates(job, err) : NULL;
    OWNED(ranking) *ranking =
        candidates ? round_select(&inputs->spec, fit, labeled, candidates, learner, err) : NULL;
    if (!ranking)
        return -1;
    g_ptr_array_add(job->outputs, PACKED(ranking_pack, ranking));
    return 0;
}

int select_job(job_t *job, err_t *err)
{
    return select_job_with(job, NULL, err);
}
