/* `bws score` and `bws reliability`. */
#include "cartography/text/fold.h"
#include "sampler/console/notes.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/formats/file.h"
#include "sampler/studies/scaling/commands/scaling.h"
#include "sampler/studies/scaling/read.h"
#include "sampler/studies/scaling/results.h"
#include "sampler/studies/scaling/task.h"
#include "sampler/studies/scaling/write.h"

const param_t judgment_params[] = {
    {"picks", PARAM_STRING, "KIND", "What the best and worst columns hold, where both would fit",
     .choices = "items|positions"},
    {"item_columns", PARAM_STRING, "COLUMNS",
     "The columns of a tuple's items, if not Item1,Item2 and so on"},
    {"best", PARAM_STRING, "COLUMN", "The column of the best pick, if not BestItem or best"},
    {"worst", PARAM_STRING, "COLUMN", "The column of the worst pick, if not WorstItem or worst"},
    {"no_header", PARAM_FLAG, NULL, "The table has no header; its columns are 1, 2, 3..."},
    {"delimiter", PARAM_STRING, "CHAR", "What stands between the cells, such as '|' or tab"},
    {"encoding", PARAM_STRING, "NAME", "The files' encoding, if not UTF-8"},
    {"sheet", PARAM_STRING, "NAME", "The sheet of an xlsx file"},
    {0},
};

static const param_t project_option[] = {
    {"project", PARAM_STRING, "NAME", "Use the judgments of this scaling task instead of files"},
    {0},
};

static const char *source_name(const args_t *args)
{
    return args->n_operands ? args->operands[0] : params_string(args->options, "project");
}

static study_t *read_task(const args_t *args, err_t *err)
{
    json_auto_t *status = NULL;
    study_t *study = fetch_study(args, source_name(args), &status, err);
    if (study)
        task_default_options(status, args->options);
    return study;
}

/* Ids and words may differ in case on purpose, so such items stay apart. */
static void note_lookalikes(const study_t *study)
{
    const strings_t *names = study->items;
    g_autofree uint64_t *prints = g_new(uint64_t, names->n + 1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < names->n; i++) {
        prints[i] = text_fingerprint(strings_get(names, i), strings_length(names, i));
        const char *earlier = g_hash_table_lookup(seen, &prints[i]);
        if (earlier) {
            terminal_note("items that differ only in case or spacing are scored apart, such as "
                          "\"%.80s\" and \"%.80s\"",
                          earlier, strings_get(names, i));
            return;
        }
        g_hash_table_insert(seen, &prints[i], (char *)strings_get(names, i));
    }
}

/* A mistyped item becomes an item of its own, which stands out by being rare. */
static void note_rare_items(const study_t *study)
{
    bws_judgments_t judgments = study_judgments(study);
    g_autofree bws_score_t *scores = bws_score(&judgments, BWS_COUNTS);
    size_t places = judgments.n ? judgments.n * judgments.all->size : 0, rare = 0, example = 0;
    for (size_t i = 0; i < judgments.n_items; i++)
        if (scores[i].shown && 5 * (size_t)scores[i].shown * judgments.n_items < places && !rare++)
            example = i;
    if (rare)
        terminal_note("items shown far less often than the rest, perhaps mistyped: %zu, such as "
                      "\"%.80s\"",
                      rare, strings_get(study->items, example));
}

static study_t *read_files(const args_t *args, err_t *err)
{
    OWNED(study) *study = study_new();
    OWNED(strings) *notes = strings_new();
    judgment_options_t options = judgment_options(args->options);
    for (const char *const *path = args->operands; *path; path++) {
        g_autofree char *annotator = g_filename_display_name(args->n_operands > 1 ? *path : "");
        options.annotator = annotator;
        if (study_read_judgments(study, *path, &options, notes, err))
            return NULL;
    }
    notes_print(notes);
    note_lookalikes(study);
    note_rare_items(study);
    return g_steal_pointer(&study);
}

static study_t *read_study(const args_t *args, err_t *err)
{
    if (!args->n_operands == !params_string(args->options, "project")) {
        err_set(err, ERR_USAGE, "name either files of judgments or a --project");
        return NULL;
    }
    OWNED(study) *study = args->n_operands ? read_files(args, err) : read_task(args, err);
    if (study && !study->judgments->len) {
        err_set(err, ERR_INPUT, "%s holds no judgments", source_name(args));
        return NULL;
    }
    return g_steal_pointer(&study);
}

static int add_texts(study_t *study, const char *path, err_t *err)
{
    OWNED(items) *rows = items_read_noting(path, NULL, READ_ITEMS, err);
    if (!rows)
        return -1;
    for (size_t r = 0; r < rows->n; r++) {
        item_t row = items_get(rows, r);
        if (study_find_item(study, row.id) >= 0)
            study_add_item(study, row.id, row.text);
    }
    size_t missing = 0;
    for (size_t i = 0; i < study->items->n; i++)
        missing += !study->texts->pdata[i];
    if (missing)
        terminal_note("%s: judged items with no id there: %zu", path, missing);
    return 0;
}

static int write_report(const args_t *args, const study_t *study, const json_t *scores, err_t *err)
{
    results_options_t options = results_options(args->options);
    g_autofree char *title = g_filename_display_basename(source_name(args));
    g_autofree char *html = results_report(study, &options, scores, title);
    return file_write(params_string(args->options, "report"), html, strlen(html), err);
}

static int run_score(const args_t *args, err_t *err)
{
    const char *items = params_string(args->options, "items");
    const char *output = params_string(args->options, "output");
    OWNED(study) *study = read_study(args, err);
    if (!study || (items && add_texts(study, items, err)))
        return -1;
    results_options_t options = results_options(args->options);
    json_auto_t *scores = results_scores(study, &options);
    if (params_string(args->options, "report") && write_report(args, study, scores, err))
        return -1;
    if (output)
        return scores_write(output, scores, err);
    bool has_texts = json_object_get(json_array_get(scores, 0), "text") != NULL;
    table_print(args->json, has_texts ? "score low high item text" : "score low high item", scores);
    return 0;
}

const command_t bws_score_command = {
    "bws score",
    "[FILE...]",
    "Turn best-worst judgments into a score for each item",
    "A score is the share of times an item was picked best minus the share it was picked worst. "
    "Each row of FILE is one judgment: Item1, Item2 and so on, BestItem and WorstItem (the item "
    "or its position), and perhaps Annotator.",
    "cartal bws score judgments.csv --report report.html\n"
    "cartal bws score judgments.csv --flip --items comments.csv -o scored.jsonl\n"
    "cartal bws score --project harshness",
    {(const param_t[]){
         {"output", PARAM_STRING, "FILE",
          "Write a .csv, .tsv or .jsonl file to train on; any other name gets item, tab, score",
          .letter = 'o'},
         {"items", PARAM_STRING, "FILE", "The texts behind the judged ids"},
         {"report", PARAM_STRING, "OUT.html", "Also write an HTML report"},
         {0},
     },
     results_params, score_params, reliability_params, judgment_params, project_option,
     connection_params},
    run_score,
};

static int run_reliability(const args_t *args, err_t *err)
{
    OWNED(study) *study = read_study(args, err);
    if (!study)
        return -1;
    if (params_flag(args->options, "by_annotator")) {
        json_auto_t *annotators = results_annotators(study);
        if (!json_array_size(annotators))
            return err_set(err, ERR_INPUT, "%s has no Annotator column", source_name(args));
        table_print(args->json, "annotator judgments agreement", annotators);
        return 0;
    }
    results_options_t options = results_options(args->options);
    json_auto_t *reliability = results_reliability(study, &options);
    if (!json_is_number(json_object_get(reliability, "pearson")))
        return err_set(err, ERR_INPUT, "too few judgments to split in half: %u",
                       study->judgments->len);
    if (params_int(reliability, "tuples") == study->judgments->len)
        terminal_note("no tuple was judged twice, so the halves hold different tuples");
    table_print_record(args->json, reliability);
    return 0;
}

const command_t bws_reliability_command = {
    "bws reliability",
    "[FILE...]",
    "Measure how repeatable the scores are",
    "Splits each tuple's judgments into two random halves, scores both and correlates the scores. "
    "FILE is as for `cartal bws score`.",
    "cartal bws reliability judgments.csv --trials 100",
    {(const param_t[]){
         {"by_annotator", PARAM_FLAG, NULL, "List each annotator's agreement with the others"},
         {0},
     },
     reliability_params, results_params, judgment_params, project_option, connection_params},
    run_reliability,
};
