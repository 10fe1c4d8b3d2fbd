#include "sampler/studies/reviews/tasks/pragmatics.h"

#include "sampler/console/confusion.h"
#include "sampler/console/notes.h"
#include "sampler/studies/reviews/commands/learning.h"
#include "sampler/studies/reviews/formats/form.h"
#include "sampler/studies/reviews/formats/values.h"

static const param_t options[] = {
    {"label", PARAM_STRING, "COLUMN", "The column of labels in a table of sentences", "label"},
    {"field", PARAM_STRINGS, "NAME=CLASS",
     "What a field of the review form holds, where its name does not say; none leaves it out"},
    {"confusion", PARAM_FLAG, NULL, CONFUSION_HELP},
    {0},
};

/* Returns 1 for a file that is no table of labels. */
static int gather_labeled(cases_t *cases, const char *path, const args_t *args, err_t *err)
{
    read_options_t settings = {.text = params_string(args->options, "text"),
                               .label = params_string(args->options, "label"),
                               .encoding = params_string(args->options, "encoding"),
                               .mode = READ_POOL};
    OWNED(strings) *notes = strings_new();
    OWNED(items) *items = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                              ? items_read(path, &settings, notes, &(err_t){0})
                              : NULL;
    size_t before = cases->n;
    for (size_t i = 0; items && i < items->n; i++) {
        item_t item = items_get(items, i);
        pragmatics_t class = pragmatics_of_label(item.label);
        if (!*item.label)
            continue;
        if (class == PRAGMATICS_NONE)
            return err_set(err, ERR_INPUT,
                           "%s: line %zu: \"%s\" is not Strength, Weakness, Request or Neutral, "
                           "nor one of F1000RD's labels",
                           path, item.line, item.label);
        json_auto_t *metadata = json_loads(item.metadata, 0, NULL);
        g_autofree char *paper =
            values_text(metadata, "paper_id") ?: values_text(metadata, "paper");
        cases_add(cases, (case_t){paper ?: item.text, item.text, .answer = (float)class});
    }
    if (cases->n == before)
        return 1;
    notes_print(notes);
    return 0;
}

static json_t *read_overrides(const args_t *args, err_t *err)
{
    json_auto_t *overrides = json_object();
    size_t i;
    json_t *given;
    json_array_foreach (json_object_get(args->options, "field"), i, given) {
        g_auto(GStrv) parts = g_strsplit(json_string_value(given), "=", 2);
        if (g_strv_length(parts) != 2 ||
            (pragmatics_of_label(parts[1]) == PRAGMATICS_NONE && !g_str_equal(parts[1], "none"))) {
            err_set(err, ERR_USAGE,
                    "--field is a name, \"=\", and Strength, Weakness, Request, Neutral or none");
            return NULL;
        }
        g_autofree char *key = form_key(parts[0]);
        json_object_set_new(overrides, key, json_string(parts[1]));
    }
    return g_steal_pointer(&overrides);
}

static int gather(cases_t *cases, const char *path, const args_t *args, size_t place, err_t *err)
{
    json_auto_t *overrides = read_overrides(args, err);
    int status = overrides ? gather_labeled(cases, path, args, err) : -1;
    if (status <= 0)
        return status;
    OWNED(review_corpus) *corpus = corpus_open(path, args, place, err);
    if (!corpus)
        return -1;
    size_t before = cases->n;
    pragmatics_add_corpus(cases, corpus, overrides);
    return cases->n > before
               ? 0
               : err_set(err, ERR_INPUT,
                         "%s has neither a column named %s nor reviews with fields such "
                         "as strengths and weaknesses; see --label and --field",
                         path, params_string(args->options, "label"));
}

static json_t *measure(const evaluation_t *evaluation, const strings_t *texts G_GNUC_UNUSED,
                       rating_scale_t scale G_GNUC_UNUSED, uint64_t seed G_GNUC_UNUSED)
{
    return pragmatics_measures(evaluation);
}

static int apply(const assistant_t *model, const version_t *version,
                 const args_t *args G_GNUC_UNUSED, table_t *table, err_t *err)
{
    for (size_t r = 0; r < version->reviews->len; r++) {
        const review_t *review = version_review(version, r);
        json_auto_t *rows = pragmatics_predict(model, review, err);
        if (!rows)
            return -1;
        for (size_t i = 0; i < json_array_size(rows); i++) {
            json_t *row = json_pack("{s:s, s:s}", "paper", version->paper, "review", review->id);
            json_object_update(row, json_array_get(rows, i));
            table_add(table, row);
        }
    }
    return 0;
}

static int run(const args_t *args, err_t *err)
{
    static const learning_t task = {
        .task = ASSIST_PRAGMATICS,
        .splits_papers = true,
        .cost = PRAGMATICS_COST,
        .balanced = true,
        .start = pragmatics_cases_new,
        .gather = gather,
        .measure = measure,
        .measure_columns = "metric median deviation low high baseline",
        .apply = apply,
        .result_columns = "sentence label confidence text",
    };
    return learning_run(&task, args, err);
}

const command_t reviews_pragmatics_command = {
    .name = "reviews pragmatics",
    .operands = "CORPUS...",
    .summary = "Label each sentence Strength, Weakness, Request or Neutral",
    .details =
        LEARNING_HELP "It learns from tables of labeled sentences, and from the fields of "
                      "structured review forms. The baseline is the commonest class. " CORPUS_HELP,
    .example =
        "cartal reviews pragmatics ARR-22 --test labeled.csv\n"
        "cartal reviews pragmatics labeled.csv -o pragmatics.model --encoder intfloat/e5-small-v2\n"
        "cartal reviews pragmatics draft.txt --model pragmatics.model",
    .options = {learning_params, options, trainer_options, corpus_params},
    .run = run,
};
