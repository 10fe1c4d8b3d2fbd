#include "cartography/model/evaluation.h"
#include "cartography/model/folds.h"
#include "sampler/cli/models/commands.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/formats/file.h"
#include "sampler/formats/json_figure.h"
#include "sampler/formats/label.h"
#include "sampler/formats/read/reader.h"
#include "sampler/local/train/labeled.h"
#include "sampler/local/train/trainer.h"

enum {
    DEFAULT_FOLDS = 5,
    MAX_PARTS = 100,
};

static const param_t options[] = {
    {"folds", PARAM_INT, "K", "Cross-validate with this many stratified folds; 5 by default",
     .min = 2, .max = 1000},
    {"test", PARAM_STRING, "FILE", "Test on these labeled items, and do not cross-validate"},
    {"group", PARAM_STRING, "COLUMN", "Keep items with the same value in one fold"},
    {"seeds", PARAM_INT, "N", "Repeat with this many seeds", "1", .min = 1, .max = 100},
    {"by", PARAM_STRING, "COLUMN", "Also report on the items with each value of this column"},
    {"per_class", PARAM_FLAG, NULL, "Report each class's precision, recall and F1 instead"},
    {"predictions", PARAM_STRING, "FILE", "Write the first seed's predictions as JSON Lines"},
    {0},
};

static void add_metrics(table_t *table, const evaluation_t *evaluation, const char *part)
{
    for (metric_t metric = 0; metric < N_METRICS; metric++) {
        if (!metric_suits(metric, evaluation->truth->task))
            continue;
        summary_t s = evaluation_summarize(evaluation, metric);
        table_add(table, json_pack("{s:s*, s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:I}", "part", part,
                                   "metric", metric_name(metric), "mean", json_figure(s.mean),
                                   "low", json_figure(s.low), "high", json_figure(s.high), "median",
                                   json_figure(s.median), "deviation", json_figure(s.deviation),
                                   "baseline", json_figure(s.baseline), "items",
                                   (json_int_t)evaluation->truth->n));
    }
}

static void show_metrics(const args_t *args, const evaluation_t *evaluation, const strings_t *parts)
{
    g_autofree char *columns =
        g_strconcat(parts ? "part items " : "", "metric mean low high",
                    evaluation->runs > 1 ? " deviation" : "", " baseline", NULL);
    OWNED(table) *table = table_new(args->json, columns);
    add_metrics(table, evaluation, parts ? "all" : NULL);
    if (!parts)
        return;
    g_autofree uint32_t *numbers = groups_from_keys(parts);
    OWNED(members) *members = members_new(numbers, parts->n);
    for (size_t i = 0; i < members->n_groups; i++) {
        const uint32_t *which = members->examples + members->starts[i];
        OWNED(evaluation) *part =
            evaluation_select(evaluation, which, members->starts[i + 1] - members->starts[i]);
        add_metrics(table, part, strings_get(parts, which[0]));
    }
}

static void show_classes(const args_t *args, const evaluation_t *evaluation,
                         const strings_t *classes)
{
    const targets_t *truth = evaluation->truth;
    g_assert(evaluation->runs > 0);
    g_autofree tally_t *sums = g_new0(tally_t, truth->width);
    for (size_t run = 0; run < evaluation->runs; run++) {
        g_autofree tally_t *tallies =
            metric_tallies(truth, evaluation->outputs + run * truth->n * truth->width);
        for (size_t c = 0; c < truth->width; c++)
            sums[c] =
                (tally_t){sums[c].hits + tallies[c].hits, sums[c].predicted + tallies[c].predicted,
                          sums[c].support + tallies[c].support};
    }
    OWNED(table) *table = table_new(args->json, "class items precision recall f1");
    for (size_t c = 0; c < truth->width; c++)
        table_add(table, json_pack("{s:s, s:I, s:o, s:o, s:o}", "class", strings_get(classes, c),
                                   "items", (json_int_t)(sums[c].support / evaluation->runs),
                                   "precision", json_figure(tally_precision(sums[c])), "recall",
                                   json_figure(tally_recall(sums[c])), "f1",
                                   json_figure(tally_f1(sums[c]))));
}

static int write_predictions(output_t *output, const labeled_files_t *tested,
                             const evaluation_t *evaluation, bool probabilistic, err_t *err)
{
    const targets_t *truth = evaluation->truth;
    for (size_t i = 0; i < truth->n; i++) {
        item_t item = items_get(tested->items, i);
        json_auto_t *row =
            json_pack("{s:s, s:o}", "id", item.id, "truth",
                      truth->task == TASK_REGRESS ? prediction_number(truth->values[i])
                                                  : label_to_json(item.label));
        json_object_update_new(row, prediction_json(truth->task, tested->classes,
                                                    evaluation->outputs + i * truth->width,
                                                    probabilistic, false));
        json_object_set_new(row, "text", json_string(item.text));
        json_dumpf(row, output_stream(output), JSON_COMPACT | JSON_REAL_PRECISION(6));
        fputc('\n', output_stream(output));
    }
    return output_commit(output, err);
}

static void note_overlap(const examples_t *train, const examples_t *test)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < train->rows->n; i++)
        g_hash_table_add(seen, &train->fingerprints[i]);
    size_t shared = 0;
    for (size_t i = 0; i < test->rows->n; i++)
        shared += g_hash_table_contains(seen, &test->fingerprints[i]) != FALSE;
    if (shared)
        terminal_note("%zu of the %zu test texts are also trained on, which flatters the result",
                      shared, test->rows->n);
}

static evaluation_t *evaluate(const labeled_files_t *labeled, const labeled_files_t *held_out,
                              const trainer_t *trainer, const json_t *values, err_t *err)
{
    const char *group = params_string(values, "group");
    OWNED(strings) *keys = group ? labeled_column(labeled, group, err) : NULL;
    OWNED(vectors) *given = NULL;
    OWNED(vectors) *given_for_test = NULL;
    if ((group && !keys) ||
        labeled_vectors(values, labeled, held_out, &given, &given_for_test, err) < 0)
        return NULL;
    g_autofree uint32_t *groups = keys ? groups_from_keys(keys) : NULL;
    OWNED(space) *space = NULL;
    OWNED(examples) *train =
        trainer_examples(trainer, labeled->items->texts, given, labeled->targets, &space, err);
    OWNED(examples) *test = NULL;
    if (!train ||
        (held_out && !(test = trainer_examples(trainer, held_out->items->texts, given_for_test,
                                               held_out->targets, &space, err))))
        return NULL;
    if (test)
        note_overlap(train, test);
    uint32_t folds = (uint32_t)params_int(values, "folds");
    test_plan_t plan = {.examples = train,
                        .groups = groups,
                        .test = test,
                        .folds = folds ? folds : DEFAULT_FOLDS,
                        .seeds = (uint32_t)params_int(values, "seeds"),
                        .progress = &terminal_progress};
    return evaluation_run(&trainer->training, &plan, err);
}

static int check_options(const json_t *values, err_t *err)
{
    if (params_string(values, "test") && params_int(values, "folds"))
        return err_set(err, ERR_USAGE, "give either --folds or --test");
    if (params_string(values, "by") && params_flag(values, "per_class"))
        return err_set(err, ERR_USAGE, "give either --by or --per-class");
    return 0;
}

/* Each tested item's value in the column of --by. */
static strings_t *read_parts(const labeled_files_t *tested, const char *column, err_t *err)
{
    OWNED(strings) *parts = labeled_column(tested, column, err);
    g_autofree uint32_t *numbers = parts ? groups_from_keys(parts) : NULL;
    if (parts && groups_count(numbers, parts->n) > MAX_PARTS) {
        err_set(err, ERR_LIMIT, "--by: the column %s has more than %d values", column, MAX_PARTS);
        return NULL;
    }
    return g_steal_pointer(&parts);
}

static int run(const args_t *args, err_t *err)
{
    const json_t *values = args->options;
    const char *by = params_string(values, "by"), *path = params_string(values, "predictions");
    if (check_options(values, err) < 0)
        return -1;
    OWNED(labeled_files) *labeled = labeled_read(values, &terminal_progress, err);
    OWNED(labeled_files) *held_out = NULL;
    if (!labeled || (params_string(values, "test") &&
                     !(held_out = labeled_read_test(values, labeled, &terminal_progress, err))))
        return -1;
    const labeled_files_t *tested = held_out ? held_out : labeled;
    if (params_flag(values, "per_class") && labeled->targets->task == TASK_REGRESS)
        return err_set(err, ERR_USAGE, "--per-class needs classes, and the labels are scores");
    OWNED(strings) *parts = NULL;
    OWNED(output) *output = NULL;
    if ((by && !(parts = read_parts(tested, by, err))) ||
        (path && !(output = output_open(path, err))))
        return -1;
    OWNED(trainer) *trainer =
        trainer_open(values, labeled->items->sparse_pairs, &terminal_progress, err);
    OWNED(evaluation) *evaluation =
        trainer ? evaluate(labeled, held_out, trainer, values, err) : NULL;
    if (!evaluation ||
        (output && write_predictions(output, tested, evaluation,
                                     trainer->training.method != METHOD_RBF, err) < 0))
        return -1;
    if (params_flag(values, "per_class"))
        show_classes(args, evaluation, labeled->classes);
    else
        show_metrics(args, evaluation, parts);
    return 0;
}

const command_t evaluate_command = {
    .name = "evaluate",
    .summary = "Measure how well a model trained on these labels would do",
    .details = "Each item is predicted by a model that was trained without it and its copies. low "
               "and high bound a 95% bootstrap interval, and baseline is the result of always "
               "giving the commonest label or the mean score.",
    .example = "cartal evaluate --labeled seed.csv --folds 5 --seeds 3\n"
               "cartal evaluate --labeled train.jsonl --test test.jsonl --task regress",
    .options = {labeled_options, options, trainer_options, feature_options, read_params},
    .run = run,
};
