/* `cartal sample` and `cartal strategies`: picking without a service. */
#include "cartography/round/strategy.h"
#include "sampler/cli/sampling/batch_output.h"
#include "sampler/cli/sampling/embed.h"
#include "sampler/console/command.h"
#include "sampler/console/notes.h"
#include "sampler/console/table.h"
#include "sampler/local/sample/dataset.h"
#include "workers/models/feature_choice.h"
#include "workers/models/learners.h"

static const param_t sample_options[] = {
    {"labeled", PARAM_STRINGS, "FILE", "Items with labels; may be repeated, or left out"},
    {"pool", PARAM_STRING, "FILE", "Items to pick from; any labels there are ignored",
     .required = true},
    {"where", PARAM_STRINGS, "KEY=VALUE", "Pick only items with this metadata; may be repeated"},
    {"task", PARAM_STRING, "TASK", "What the labels are, where they do not show it",
     .choices = TASK_CHOICES},
    {"vectors", PARAM_STRINGS, "FILE",
     "A .npy file with a row for each labeled item, then for each of the pool; or one for each "
     "file, in that order"},
    {"learner", PARAM_STRING, "NAME", LEARNER_HELP},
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

static int run_sample(const args_t *args, err_t *err)
{
    round_spec_t spec = round_spec_defaults();
    params_bind(round_params, args->options, &spec);
    if (round_spec_check(&spec, err) < 0)
        return -1;
    OWNED(learner) *learner =
        learner_open(params_string(args->options, "learner"),
                     &(learner_options_t){.progress = &terminal_progress}, err);
    OWNED(dataset) *dataset = learner ? dataset_load(args->options, &terminal_progress, err) : NULL;
    if (!dataset)
        return -1;
    spec.classes = dataset->labeled->classes;
    local_pool_t pool = {dataset->pool, dataset->eligible, text_of, dataset};
    OWNED(ranking) *ranking = round_run(&spec, dataset->examples, &pool, learner, NULL, err);
    if (ranking && ranking->note)
        terminal_note("%s", ranking->note);
    json_auto_t *picks = ranking ? describe_batch(dataset, ranking) : NULL;
    return picks ? batch_output(args, args->options, picks, ranking->fallback, err) : -1;
}

static const command_t sample_command = {
    .name = "sample",
    .summary = "Pick the items to label next, straight from files",
    .details = "Needs no service. Texts that are equal but for case and spacing count as one, and "
               "nothing that is labeled is picked.",
    .example = "cartal sample --labeled seed.csv --pool pool.csv -n 20 -o batch.csv",
    .options = {sample_options, batch_output_params, round_params, feature_options, read_params},
    .run = run_sample,
};

static int run_strategies(const args_t *args, err_t *err G_GNUC_UNUSED)
{
    OWNED(table) *table = table_new(args->json, "name picks");
    for (const strategy_t *const *strategy = strategies; *strategy; strategy++)
        table_add(table,
                  json_pack("{ss ss}", "name", (*strategy)->name, "picks", (*strategy)->summary));
    return 0;
}

static const command_t strategies_command = {
    .name = "strategies",
    .summary = "List the ways to pick",
    .example = "cartal strategies",
    .run = run_strategies,
};

const command_group_t sampling_commands = {
    "Pick from files",
    (const command_t *const[]){&sample_command, &strategies_command, &embed_command, NULL}};
