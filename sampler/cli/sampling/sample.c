/* `cartal sample` and `cartal strategies`: picking without a service. */
#include "sampler/local/sample/sample.h"
#include "cartography/round/round.h"
#include "sampler/cli/sampling/batch_output.h"
#include "sampler/cli/sampling/embed.h"
#include "sampler/console/command.h"
#include "sampler/console/notes.h"
#include "sampler/console/table.h"
#include "sampler/formats/read/reader.h"
#include "sampler/local/class_file.h"
#include "workers/models/feature_choice.h"

static int run_sample(const args_t *args, err_t *err)
{
    if (batch_output_check(args, err) < 0)
        return -1;
    OWNED(sampled) *sample = sample_pick(args->options, &terminal_progress, err);
    if (!sample)
        return -1;
    shown_batch_t batch = {.options = args->options,
                           .picks = sample->picks,
                           .fallback = sample->fallback,
                           .barren = sample->barren,
                           .task = sample->task,
                           .classes = sample->classes};
    return batch_output_show(args, &batch, err);
}

static const command_t sample_command = {
    .name = "sample",
    .summary = "Pick the items to label next, straight from files",
    .details = "Needs no service. Texts that are equal but for case and spacing count as one, and "
               "nothing that is labeled or skipped is picked.",
    .example =
        "cartal sample --labeled seed.csv --pool pool.csv -n 20 -o batch.csv\n"
        "cartal sample --labeled seed.csv --labeled batch.csv --skipped batch.csv --pool pool.csv",
    .options = {sample_params, class_file_options, batch_output_params, round_params,
                feature_options, read_params},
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
