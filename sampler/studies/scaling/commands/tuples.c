/* `bws tuples` and `bws simulate`. */
#include "cartography/stats/describe.h"
#include "sampler/console/notes.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/formats/label.h"
#include "sampler/studies/scaling/commands/scaling.h"
#include "sampler/studies/scaling/read.h"
#include "sampler/studies/scaling/write.h"

#include <math.h>

const param_t tuple_output_params[] = {
    {"output", PARAM_STRING, "FILE",
     "Write a .csv, .tsv or .jsonl table; any other name gets Kiritchenko and Mohammad's layout",
     .letter = 'o'},
    {0},
};

int show_tuples(const args_t *args, const json_t *rows, err_t *err)
{
    const char *output = params_string(args->options, "output");
    if (output)
        return tuples_write(output, rows, err);
    bool judged = json_object_get(json_array_get(rows, 0), "best") != NULL;
    table_print(args->json, judged ? "annotator best worst items" : "items", rows);
    return 0;
}

static int run_tuples(const args_t *args, err_t *err)
{
    OWNED(study) *study = study_new();
    OWNED(strings) *notes = strings_new();
    read_options_t options = read_options(args->options, READ_ITEMS);
    for (const char *const *path = args->operands; *path; path++)
        if (study_read_items(study, *path, &options, notes, err))
            return -1;
    notes_print(notes);

    bws_design_t design;
    params_bind(bws_design_params, args->options, &design);
    OWNED(bws_tuples) *tuples = bws_design(&design, study->items->n, err);
    if (!tuples)
        return -1;
    size_t extra = tuples->n * tuples->size - study->items->n * (size_t)design.appearances;
    if (extra)
        terminal_note("items that appear once more, to fill the last tuple: %zu", extra);
    json_auto_t *rows = json_array();
    for (size_t t = 0; t < tuples->n; t++)
        json_array_append_new(
            rows, study_tuple_row(study, tuples->items + t * tuples->size, tuples->size));
    return show_tuples(args, rows, err);
}

const command_t bws_tuples_command = {
    "bws tuples",
    "FILE...",
    "Deal items into tuples for people to compare",
    "By default N items give 2N tuples of 4. Each item is in exactly 8, no two tuples share more "
    "than 2 items, and pairs are spread as evenly as possible. Items go by their ids, or by their "
    "texts in a file without ids.",
    "cartal bws tuples comments.csv -o to-judge.csv\n"
    "cartal bws tuples words.txt --size 5 --appearances 10 -o words.txt.tuples",
    {bws_design_params, tuple_output_params, read_params},
    run_tuples,
};

/* Each item's true value, in standard deviations. Caller frees. */
static double *read_truth(const study_t *study, const json_t *options, err_t *err)
{
    const char *path = params_string(options, "truth");
    OWNED(items) *rows = items_read_noting(path, options, READ_LABELS, err);
    if (!rows)
        return NULL;
    size_t n = study->items->n;
    g_autofree double *truth = g_new(double, n + 1);
    g_autofree bool *known = g_new0(bool, n + 1);
    for (size_t r = 0; r < rows->n; r++) {
        item_t row = items_get(rows, r);
        int64_t item = study_match_item(study, &row);
        if (item >= 0 && !known[item])
            known[item] = label_score(row.label, &truth[item]);
    }
    for (size_t i = 0; i < n; i++) {
        if (!known[i]) {
            err_set(err, ERR_INPUT, "%s has no score for \"%.200s\"", path,
                    strings_get(study->items, i));
            return NULL;
        }
    }
    double deviation = stats_deviation(truth, n);
    for (size_t i = 0; i < n && deviation > 0; i++)
        truth[i] /= params_flag(options, "flip") ? -deviation : deviation;
    return g_steal_pointer(&truth);
}

static int run_simulate(const args_t *args, err_t *err)
{
    OWNED(study) *study = study_new();
    OWNED(bws_tuples) *tuples =
        study_read_tuples(study, args->operands[0], &(read_options_t){0}, err);
    g_autofree double *truth = tuples ? read_truth(study, args->options, err) : NULL;
    if (!truth)
        return -1;
    rng_t rng = rng_seeded((uint64_t)params_int(args->options, "seed"), "bws simulate");
    for (int a = 1; a <= params_int(args->options, "annotators"); a++) {
        g_autofree char *name = g_strdup_printf("simulated-%d", a);
        for (size_t t = 0; t < tuples->n; t++) {
            bws_judgment_t judgment =
                bws_simulate(tuples->items + t * tuples->size, tuples->size, truth,
                             params_real(args->options, "noise"), &rng);
            judgment.annotator = study_add_annotator(study, name);
            study_add_judgment(study, &judgment, "");
        }
    }
    json_auto_t *rows = study_judgment_rows(study);
    return show_tuples(args, rows, err);
}

const command_t bws_simulate_command = {
    "bws simulate",
    "TUPLES",
    "Simulate judgments, to rehearse a study or to size it",
    "Each simulated annotator sees an item's score in the --truth file plus normal noise, and "
    "picks "
    "the highest as best and the lowest as worst. The column options apply to that file.",
    "cartal bws simulate to-judge.csv --truth guesses.csv --annotators 6 -o simulated.csv",
    {(const param_t[]){
         {"truth", PARAM_STRING, "FILE", "The items, labeled with scores", .required = true},
         {"annotators", PARAM_INT, "N", "Judgments of each tuple", "6", .min = 1, .max = 100},
         {"noise", PARAM_REAL, "X", "The noise, in standard deviations of the scores", "1",
          .min = 0, .max = 1000},
         {"flip", PARAM_FLAG, NULL, "Pick the lowest score as best"},
         {"seed", PARAM_INT, "K", "Seed of the noise", "0"},
         {0},
     },
     tuple_output_params, read_params},
    run_simulate,
};
