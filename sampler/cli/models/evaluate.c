#include "cartography/model/evaluation_classes.h"
#include "cartography/model/folds.h"
#include "sampler/cli/models/commands.h"
#include "sampler/console/confusion.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/formats/file.h"
#include "sampler/formats/json_figure.h"
#include "sampler/formats/label.h"
#include "sampler/formats/read/reader.h"
#include "sampler/formats/targets.h"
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
    {"confusion", PARAM_FLAG, NULL, CONFUSION_HELP},
    {"cut", PARAM_STRINGS, "SCORES",
     "Cut scores into classes here, as in --cut=-0.2,0.3: the predicted scores, or with --task "
     "classify the labels before training"},
    {"predictions", PARAM_STRING, "OUT.jsonl", "Write the first seed's predictions as JSON Lines"},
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

static void add_all_metrics(table_t *table, const evaluation_t *evaluation, const cuts_t *cuts,
                            const char *part)
{
    add_metrics(table, evaluation, part);
    if (!cuts->n || evaluation->truth->task != TASK_REGRESS)
        return;
    OWNED(evaluation) *classes = cuts_evaluation(cuts, evaluation);
    add_metrics(table, classes, part);
}

static void show_metrics(const args_t *args, const evaluation_t *evaluation, const cuts_t *cuts,
                         const strings_t *parts)
{
    g_autofree char *columns =
        g_strconcat(parts ? "part items " : "", "metric mean low high",
                    evaluation->runs > 1 ? " deviation" : "", " baseline", NULL);
    OWNED(table) *table = table_new(args->json, columns);
    add_all_metrics(table, evaluation, cuts, parts ? "all" : NULL);
    if (!parts)
        return;
    g_autofree uint32_t *numbers = groups_from_keys(parts);
    OWNED(members) *members = members_new(numbers, parts->n);
    for (size_t i = 0; i < members->n_groups; i++) {
        const uint32_t *which = members->examples + members->starts[i];
        OWNED(evaluation) *part =
            evaluation_select(evaluation, which, members->starts[i + 1] - members->starts[i]);
        add_all_metrics(table, part, cuts, strings_get(parts, which[0]));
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
            json_pack("{s:s, s:o}", "id", item.id, "truth", target_json(truth, i, tested->classes));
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
    if (params_flag(values, "confusion") &&
        (params_string(values, "by") || params_flag(values, "per_class")))
        return err_set(err, ERR_USAGE, "--confusion goes with neither --by nor --per-class");
    return 0;
}

static int parse_cuts(const json_t *given, cuts_t *cuts, err_t *err)
{
    for (size_t i = 0; i < json_array_size(given); i++) {
        g_auto(GStrv) parts = g_strsplit(json_string_value(json_array_get(given, i)), ",", -1);
        for (char **part = parts; *part; part++) {
            double at;
            if (!label_score(g_strstrip(*part), &at) || cuts->n == CUTS_MAX ||
                (cuts->n && (float)at <= cuts->at[cuts->n - 1]))
                return err_set(err, ERR_USAGE,
                               "--cut takes up to %d ascending scores, as in --cut=-0.2,0.3",
                               CUTS_MAX);
            cuts->at[cuts->n++] = (float)at;
        }
    }
    return 0;
}

static void cut_labels(labeled_files_t *labeled, const cuts_t *cuts)
{
    OWNED(targets) *scores = labeled->targets;
    labeled->targets = cuts_targets(cuts, scores);
    strings_destroy(&labeled->classes);
    labeled->classes = cuts_names(cuts);
}

/* Sets `*held_out` where there is a --test. Labels that are to be cut are read as scores. */
static labeled_files_t *read_labels(const json_t *values, const cuts_t *cuts,
                                    labeled_files_t **held_out, err_t *err)
{
    const char *task = params_string(values, "task");
    json_auto_t *own = json_deep_copy(values);
    if (cuts->n && g_strcmp0(task, "multilabel") != 0)
        json_object_set_new(own, "task", json_string(task_name(TASK_REGRESS)));
    OWNED(labeled_files) *labeled = labeled_read(own, &terminal_progress, err);
    if (!labeled || (params_string(values, "test") &&
                     !(*held_out = labeled_read_test(own, labeled, &terminal_progress, err))))
        return NULL;
    if (labeled->targets->task == TASK_CLASSIFY &&
        labels_task(labeled->items->labels) == TASK_REGRESS)
        terminal_note("the labels are scores, and each of the %zu different ones counts as a "
                      "class: --cut cuts them into a few, as in --cut=-0.2,0.3",
                      labeled->classes->n);
    if (cuts->n && g_strcmp0(task, "classify") == 0) {
        cut_labels(labeled, cuts);
        if (*held_out)
            cut_labels(*held_out, cuts);
    }
    return g_steal_pointer(&labeled);
}

static int check_task(const json_t *values, const cuts_t *cuts, const targets_t *targets,
                      err_t *err)
{
    const char *view = params_flag(values, "per_class")   ? "per-class"
                       : params_flag(values, "confusion") ? "confusion"
                                                          : NULL;
    if (view && targets->task == TASK_REGRESS && !cuts->n)
        return err_set(err, ERR_USAGE,
                       "--%s needs classes, and the labels are scores: --cut makes classes of them",
                       view);
    if (targets->task == TASK_MULTILABEL && (cuts->n || params_flag(values, "confusion")))
        return err_set(err, ERR_USAGE, "--%s needs one label for each item",
                       cuts->n ? "cut" : "confusion");
    if (cuts->n && !targets_vary(targets))
        return err_set(err, ERR_INPUT, "--cut puts every label in one class");
    return 0;
}

static void show(const args_t *args, const evaluation_t *evaluation, const strings_t *classes,
                 const cuts_t *cuts, const strings_t *parts)
{
    bool per_class = params_flag(args->options, "per_class");
    if (!per_class && !params_flag(args->options, "confusion")) {
        show_metrics(args, evaluation, cuts, parts);
        return;
    }
    OWNED(evaluation) *cut =
        evaluation->truth->task == TASK_REGRESS ? cuts_evaluation(cuts, evaluation) : NULL;
    OWNED(strings) *names = cut ? cuts_names(cuts) : NULL;
    if (per_class)
        show_classes(args, cut ?: evaluation, names ?: classes);
    else
        confusion_print(args->json, cut ?: evaluation, names ?: classes);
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
    cuts_t cuts = {0};
    if (check_options(values, err) < 0 ||
        parse_cuts(json_object_get(values, "cut"), &cuts, err) < 0)
        return -1;
    OWNED(labeled_files) *held_out = NULL;
    OWNED(labeled_files) *labeled = read_labels(values, &cuts, &held_out, err);
    if (!labeled || check_task(values, &cuts, labeled->targets, err) < 0)
        return -1;
    const labeled_files_t *tested = held_out ? held_out : labeled;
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
    show(args, evaluation, labeled->classes, &cuts, parts);
    return 0;
}

const command_t evaluate_command = {
    .name = "evaluate",
    .summary = "Measure how well a model trained on these labels would do",
    .details = "Each item is predicted by a model that was trained without it and its copies. low "
               "and high bound a 95% bootstrap interval, and baseline is the result of always "
               "giving the commonest label or the mean score.",
    .example = "cartal evaluate --labeled seed.csv --folds 5 --seeds 3\n"
               "cartal evaluate --labeled train.jsonl --test test.jsonl --task regress\n"
               "cartal evaluate --labeled scored.jsonl --cut=-0.2,0.3 --confusion",
    .options = {labeled_options, options, trainer_options, feature_options, read_params},
    .run = run,
};
