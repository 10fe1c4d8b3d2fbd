#include "sampler/local/sample/sample.h"

#include "cartography/round/round.h"
#include "cartography/scout/partial.h"
#include "proto/params.h"
#include "sampler/local/sample/dataset.h"
#include "sampler/local/sample/named_model.h"
#include "sampler/local/sample/partial_round.h"
#include "sampler/report/barren.h"
#include "workers/models/learners.h"

const param_t sample_params[] = {
    {"labeled", PARAM_STRINGS, "FILE", "Items with labels; may be repeated, or left out"},
    {"pool", PARAM_STRING, "FILE", "Items to pick from; any labels there are ignored",
     .required = true},
    {"skipped", PARAM_STRINGS, "FILE",
     "Items that people passed over, so that their like is not picked; may be repeated"},
    {"where", PARAM_STRINGS, "KEY=VALUE", "Pick only items with this metadata; may be repeated"},
    {"task", PARAM_STRING, "TASK", "What the labels are, where they do not show it",
     .choices = TASK_CHOICES},
    {"vectors", PARAM_STRINGS, "FILE",
     "A .npy file with a row for each labeled item, then for each of the pool; or one for each "
     "file, in that order"},
    {"learner", PARAM_STRING, "NAME", LEARNER_HELP},
    EXACT_PARAM,
    {0},
};

static const char *text_of(const void *dataset, size_t row)
{
    return dataset_text(dataset, row);
}

static json_t *describe_batch(const dataset_t *dataset, const ranking_t *ranking)
{
    json_t *picks = json_array();
    for (size_t i = 0; i < ranking->batch; i++) {
        const pick_t *pick = &ranking->picks[i];
        json_array_append_new(
            picks, json_pack("{ss sf ss sb}", "id", dataset_id(dataset, pick->row), "score",
                             (double)pick->score, "text", dataset_text(dataset, pick->row),
                             "top_up", pick->topped_up));
    }
    return picks;
}

static int read_items(const void *dataset, const uint32_t *rows, size_t n, items_t *items,
                      err_t *err G_GNUC_UNUSED)
{
    for (size_t i = 0; i < n; i++)
        items_add(items, &(item_t){.id = dataset_id(dataset, rows[i]),
                                   .text = dataset_text(dataset, rows[i])});
    return 0;
}

sampled_t *sample_pick(const json_t *options, const progress_t *progress, err_t *err)
{
    round_spec_t spec = round_spec_defaults();
    params_bind(round_params, options, &spec);
    spec.picks_only = true;
    if (round_spec_check(&spec, err) < 0)
        return NULL;
    OWNED(strings) *idle_options = round_spec_notes(&spec);
    progress_notes(progress, idle_options);
    OWNED(learner) *learner = learner_open(params_string(options, "learner"),
                                           &(learner_options_t){.progress = progress}, err);
    OWNED(dataset) *dataset = learner ? dataset_load(options, progress, err) : NULL;
    if (!dataset)
        return NULL;
    spec.classes = dataset->labeled->classes;
    spec.skipped = dataset->skipped;
    OWNED(linear) *model = NULL;
    if (named_model_train(dataset, (uint64_t)spec.seed, progress, &model, err) < 0)
        return NULL;
    spec.model = model;
    local_pool_t pool = {dataset->pool, dataset->eligible, text_of, dataset};
    OWNED(ranking) *ranking = dataset->partial_space
                                  ? partial_round_run(&spec, dataset, learner, progress, err)
                                  : round_run(&spec, dataset->examples, &pool, learner, NULL, err);
    if (!ranking)
        return NULL;
    if (dataset->partial_space)
        progress_note(progress, PARTIAL_NOTE);
    if (ranking->note)
        progress_note(progress, "%s", ranking->note);
    sampled_t *self = g_new(sampled_t, 1);
    *self = (sampled_t){.picks = describe_batch(dataset, ranking),
                        .barren = barren_describe(&ranking->barren, read_items, dataset, err),
                        .fallback = g_steal_pointer(&ranking->fallback),
                        .task = dataset->examples->targets->task,
                        .classes = strings_copy(spec.classes)};
    return self;
}

void sampled_destroy(sampled_t **self_p)
{
    g_autofree sampled_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    json_decref(self->picks);
    json_decref(self->barren);
    g_free(self->fallback);
    strings_destroy(&self->classes);
}
