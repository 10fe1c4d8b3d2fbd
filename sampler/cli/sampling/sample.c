/* `cartal sample` and `cartal strategies`: picking without a service. */
#include "cartography/round/strategy.h"
#include "sampler/cli/command.h"
#include "sampler/cli/notes.h"
#include "sampler/cli/sampling/dataset.h"
#include "sampler/cli/sampling/embed.h"
#include "sampler/cli/table.h"
#include "sampler/formats/file.h"
#include "sampler/formats/writer.h"
#include "workers/feature_choice.h"
#include "workers/learners.h"

static const param_t sample_options[] = {
    {"labeled", PARAM_STRINGS, "FILE", "Items with labels; may be repeated, or left out"},
    {"pool", PARAM_STRING, "FILE", "Items to pick from; any labels there are ignored",
     .required = true},
    {"where", PARAM_STRINGS, "KEY=VALUE", "Pick only items with this metadata; may be repeated"},
    {"output", PARAM_STRING, "FILE", "Also write the batch to a file to label, such as batch.csv",
     .letter = 'o'},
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

static int write_batch(const char *path, const dataset_t *dataset, const ranking_t *ranking,
                       err_t *err)
{
    write_options_t options = {.format = writer_format_of_path(path)};
    OWNED(output) *output = output_open(path, err);
    OWNED(writer) *writer = output ? writer_open(output_stream(output), &options, err) : NULL;
    if (!writer)
        return -1;
    for (const pick_t *pick = ranking->picks; pick < ranking->picks + ranking->batch; pick++) {
        item_t item = {dataset_id(dataset, pick->row), dataset_text(dataset, pick->row), "", "",
                       ""};
        if (writer_add(writer, &item, err) < 0)
            return -1;
    }
    if (writer_finish(writer, err) < 0)
        return -1;
    notes_print(writer_notes(writer));
    return output_commit(output, err);
}

static void print_batch(const args_t *args, const round_spec_t *spec, const dataset_t *dataset,
                        const ranking_t *ranking)
{
    OWNED(table) *table =
        table_new(args->json, spec->top_up ? "rank id score top_up text" : "rank id score text");
    for (size_t i = 0; i < ranking->batch; i++) {
        const pick_t *pick = &ranking->picks[i];
        table_add(table,
                  json_pack("{sI ss so ss so*}", "rank", (json_int_t)i + 1, "id",
                            dataset_id(dataset, pick->row), "score", table_number(pick->score),
                            "text", dataset_text(dataset, pick->row), "top_up",
                            spec->top_up ? json_boolean(pick->topped_up) : NULL));
    }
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
    OWNED(dataset) *dataset = learner ? dataset_load(args->options, err) : NULL;
    if (!dataset)
        return -1;
    spec.classes = dataset->labeled->classes;
    local_pool_t pool = {dataset->pool, dataset->eligible, text_of, dataset};
    OWNED(ranking) *ranking = round_run(&spec, dataset->examples, &pool, learner, NULL, err);
    const char *output = params_string(args->options, "output");
    if (!ranking || (output && write_batch(output, dataset, ranking, err) < 0))
        return -1;
    if (ranking->fallback)
        terminal_note("fallback: %s", ranking->fallback);
    if (ranking->batch < (size_t)MAX(spec.count, spec.top_up))
        terminal_note("the pool is exhausted: it has %zu different unlabeled text%s%s",
                      ranking->batch, ranking->batch == 1 ? "" : "s",
                      json_object_get(args->options, "where") ? " that --where lets through" : "");
    if (g_strcmp0(output, "-") != 0)
        print_batch(args, &spec, dataset, ranking);
    return 0;
}

static const command_t sample_command = {
    .name = "sample",
    .summary = "Pick the items to label next, straight from files",
    .details = "Needs no service. Texts that are equal but for case and spacing count as one, and "
               "nothing that is labeled is picked.",
    .example = "cartal sample --labeled seed.csv --pool pool.csv -n 20 -o batch.csv",
    .options = {sample_options, round_params, feature_options, read_params},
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
