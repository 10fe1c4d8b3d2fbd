#include "sampler/local/sample/partial_round.h"

#include "cartography/scout/partial.h"

typedef struct {
    const dataset_t *dataset;
    const round_spec_t *spec;
    const bool *eligible;
    const progress_t *progress;
} source_t;

static finds_t *run_scout(void *context, const scout_t *scout, err_t *err G_GNUC_UNUSED)
{
    const source_t *self = context;
    return scout_pool(scout, self->spec, self->dataset->pool, self->eligible);
}

static strings_t *read_texts(void *context, const uint32_t *rows, size_t n,
                             bool lasts G_GNUC_UNUSED, err_t *err G_GNUC_UNUSED)
{
    const source_t *self = context;
    strings_t *texts = strings_new();
    for (size_t i = 0; i < n; i++)
        strings_add(texts, dataset_text(self->dataset, rows[i]));
    return texts;
}

static vectors_t *embed(void *context, const uint32_t *rows G_GNUC_UNUSED, const strings_t *texts,
                        bool lasts G_GNUC_UNUSED, err_t *err)
{
    const source_t *self = context;
    vectors_t *vectors;
    featurizer_vectors(self->dataset->featurizer, texts, NULL, self->progress, &vectors, err);
    return vectors;
}

static partial_pool_t pool_of(source_t *source)
{
    return (partial_pool_t){.space = source->dataset->partial_space,
                            .ngrams = source->dataset->pool->space,
                            .scout = run_scout,
                            .texts = read_texts,
                            .vectors = embed,
                            .context = source};
}

ranking_t *partial_round_run(const round_spec_t *spec, const dataset_t *dataset,
                             const learner_t *learner, const progress_t *progress, err_t *err)
{
    source_t source = {dataset, spec, dataset->eligible, progress};
    partial_pool_t pool = pool_of(&source);
    OWNED(fit) *fit = round_fit(spec, dataset->examples, learner, err);
    OWNED(candidates) *candidates =
        fit ? partial_scan(spec, fit, dataset->examples, &pool, err) : NULL;
    return candidates ? round_select(spec, fit, dataset->examples, candidates, learner, err) : NULL;
}

examples_t *partial_round_sample(const dataset_t *dataset, const progress_t *progress, err_t *err)
{
    source_t source = {.dataset = dataset, .eligible = dataset->is_first, .progress = progress};
    partial_pool_t pool = pool_of(&source);
    OWNED(portion) *sample = partial_sample(&pool, err);
    return sample ? examples_from_texts(pool.space, sample->texts, sample->vectors, NULL) : NULL;
}
