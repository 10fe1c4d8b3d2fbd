#include "workers/jobs/round_inputs.h"

#include "proto/params.h"

void round_inputs_destroy(round_inputs_t **self_p)
{
    round_inputs_t *self = g_steal_pointer(self_p);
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

round_inputs_t *round_inputs_read(job_t *job, err_t *err)
{
    json_t *options = json_object_get(job->params, "options");
    if (job->inputs->len != N_ROUND_FRAMES || !json_is_object(options)) {
        err_set(err, ERR_USAGE, "the job needs options and %d frames", N_ROUND_FRAMES);
        return NULL;
    }
    if (params_check((const param_t *[]){round_params, NULL}, options, err) < 0)
        return NULL;
    OWNED(round_inputs) *self = g_new0(round_inputs_t, 1);
    params_bind(round_params, options, &self->spec);
    self->classes = UNPACKED(strings, job->inputs, FRAME_CLASSES, err);
    self->spec.classes = self->classes;
    self->spec.gauge = params_flag(job->params, "gauge");
    if (!self->classes || round_spec_check(&self->spec, err) < 0)
        return NULL;

    workbench_t *bench = job->bench;
    if (!seen_before(bench->space_source, job, FRAME_SPACE, FRAME_SPACE) || !bench->space) {
        workbench_forget_space(bench);
        bench->space = UNPACKED(space, job->inputs, FRAME_SPACE, err);
    }
    return bench->space ? g_steal_pointer(&self) : NULL;
}

examples_t *round_inputs_examples(const job_t *job, round_frame_t of_texts,
                                  round_frame_t of_vectors, err_t *err)
{
    space_t *space = job->bench->space;
    OWNED(strings) *texts = UNPACKED(strings, job->inputs, of_texts, err);
    OWNED(vectors) *vectors = NULL;
    if (!texts ||
        (space->dense_dim && !(vectors = UNPACKED(vectors, job->inputs, of_vectors, err))))
        return NULL;
    OWNED(featurizer) *featurizer = featurizer_new(feature_choice_of(space, NULL), NULL, err);
    examples_t *examples = featurizer_examples(featurizer, texts, vectors, &space, NULL, err);
    if (examples)
        examples->texts = g_steal_pointer(&texts);
    return examples;
}

static examples_t *featurize_labeled(const job_t *job, err_t *err)
{
    OWNED(examples) *labeled = round_inputs_examples(job, FRAME_TEXTS, FRAME_VECTORS, err);
    if (!labeled || !(labeled->targets = UNPACKED(targets, job->inputs, FRAME_TARGETS, err)))
        return NULL;
    if (labeled->targets->n == labeled->rows->n)
        return g_steal_pointer(&labeled);
    err_set(err, ERR_INPUT, "the labeled texts and their targets do not match");
    return NULL;
}

/* Makes `*kept` the examples of a frame of texts and the frame after it, or NULL for none. */
static int read_unlabeled(job_t *job, round_frame_t of_texts, GPtrArray *source, examples_t **kept,
                          err_t *err)
{
    if (seen_before(source, job, of_texts, of_texts + 1) && *kept)
        return 0;
    examples_destroy(kept);
    if (!round_inputs_has(job, of_texts))
        return 0;
    *kept = round_inputs_examples(job, of_texts, of_texts + 1, err);
    return *kept ? 0 : -1;
}

int round_inputs_sample(job_t *job, err_t *err)
{
    return read_unlabeled(job, FRAME_SAMPLE_TEXTS, job->bench->sample_source, &job->bench->sample,
                          err);
}

const examples_t *round_inputs_labeled(round_inputs_t *self, job_t *job, err_t *err)
{
    workbench_t *bench = job->bench;
    if (read_unlabeled(job, FRAME_SKIPPED_TEXTS, bench->skipped_source, &bench->skipped, err) < 0)
        return NULL;
    self->spec.skipped = bench->skipped;
    if (!seen_before(bench->labeled_source, job, FRAME_TEXTS, FRAME_VECTORS) || !bench->labeled) {
        examples_destroy(&bench->labeled);
        bench->labeled = featurize_labeled(job, err);
    }
    return bench->labeled;
}

const fit_t *round_inputs_fit(job_t *job, err_t *err)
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
