/* What an annotator of a scaling task does: `bws next` and `bws judge`. */
#include "sampler/console/calls.h"
#include "sampler/console/notes.h"
#include "sampler/console/table.h"
#include "sampler/service/operations/lists.h"
#include "sampler/studies/scaling/commands/scaling.h"
#include "sampler/studies/scaling/read.h"
#include "sampler/studies/scaling/write.h"

#include <math.h>

static void explain(const json_t *result)
{
    const char *status = params_string(result, "status");
    const char *quality = params_string(result, "quality");
    int left = (int)params_int(result, "test_left");
    if (left)
        terminal_note("questions left in the qualification test: %d", left);
    if (!strcmp(status, "excluded"))
        terminal_note("this annotator is excluded from the task");
    else if (!strcmp(status, "exhausted"))
        terminal_note("nothing is left for this annotator");
    else if (!strcmp(status, "leased") && left)
        terminal_note("the annotator holds them all; --resume shows them again");
    else if (!strcmp(status, "leased"))
        terminal_note("all that is left is leased; try again in %.0f s",
                      ceil(params_real(result, "retry_after")));
    else if (quality)
        terminal_note("best is the most %s, and worst the least", quality);
}

static void print_tuples(const json_t *tuples)
{
    OWNED(table) *table = table_new(false, "id position text");
    for (size_t t = 0; t < json_array_size(tuples); t++) {
        const json_t *tuple = json_array_get(tuples, t), *texts = json_object_get(tuple, "texts");
        for (size_t i = 0; i < json_array_size(texts); i++)
            table_add(table, json_pack("{s:s, s:i, s:O}", "id", i ? "" : params_string(tuple, "id"),
                                       "position", (int)i + 1, "text", json_array_get(texts, i)));
    }
}

static int write_sheet(const char *path, const json_t *tuples, err_t *err)
{
    json_auto_t *rows = json_array();
    for (size_t t = 0; t < json_array_size(tuples); t++) {
        const json_t *tuple = json_array_get(tuples, t);
        json_array_append_new(rows, json_pack("{s:O, s:O}", "tuple", json_object_get(tuple, "id"),
                                              "items", json_object_get(tuple, "texts")));
    }
    return json_array_size(rows) ? tuples_write(path, rows, err) : 0;
}

static json_t *annotator_params(const args_t *args)
{
    return connection_project_params(args, call_annotator_option);
}

static int run_next(const args_t *args, err_t *err)
{
    const char *path = params_string(args->options, "output");
    if (path && tuples_check_path(path, err) < 0)
        return -1;
    json_t *params = annotator_params(args);
    json_object_update_new(params, params_pick(ttl_param, args->options));
    json_object_update_new(params, json_pack("{s:I, s:b}", "n",
                                             (json_int_t)params_int(args->options, "number"),
                                             "resume", params_flag(args->options, "resume")));
    json_auto_t *result = connection_call(args, "bws_next", params, err);
    if (!result)
        return -1;
    explain(result);
    const json_t *tuples = json_object_get(result, "items");
    if (path)
        return write_sheet(path, tuples, err);
    if (args->json)
        table_print(true, "id texts", tuples);
    else
        print_tuples(tuples);
    return 0;
}

static const param_t next_options[] = {
    {"number", PARAM_INT, "N", "How many tuples at most", "1", .min = 1, .max = LABELS_PER_CALL,
     .letter = 'n'},
    {"resume", PARAM_FLAG, NULL, "Start with the tuples that the annotator holds already"},
    {"output", PARAM_STRING, "FILE", "Write a spreadsheet to fill in and give to `bws judge`",
     .letter = 'o'},
    {0},
};

const command_t bws_next_command = {
    "bws next",
    "PROJECT",
    "Lease the next tuples to an annotator",
    "If the task has a qualification test, its questions come first.",
    "cartal bws next harshness --annotator ana\n"
    "cartal bws next harshness --annotator ana -n 50 --ttl 86400 -o ana.csv",
    {next_options, call_annotator_option, ttl_param, connection_params},
    run_next,
};

static int run_judge(const args_t *args, err_t *err)
{
    OWNED(study) *study = study_new();
    OWNED(strings) *notes = strings_new();
    const char *path = args->operands[1];
    judgment_options_t options = judgment_options(args->options);
    options.by_tuple_id = true;
    if (study_read_judgments(study, path, &options, notes, err))
        return -1;
    notes_print(notes);
    bws_judgments_t read = study_judgments(study);
    if (!read.n || read.n > LABELS_PER_CALL)
        return err_set(err, read.n ? ERR_LIMIT : ERR_INPUT,
                       "%s holds %zu judgments, where one call takes from 1 to %d", path, read.n,
                       LABELS_PER_CALL);
    if (read.n_annotators > 1)
        return err_set(err, ERR_INPUT, "%s: the Annotator column must say the same in every row",
                       path);
    json_t *judgments = json_array(), *params = annotator_params(args);
    for (size_t j = 0; j < read.n; j++)
        json_array_append_new(judgments,
                              json_pack("{s:s, s:i, s:i}", "id", strings_get(study->tuple_ids, j),
                                        "best", read.all[j].best, "worst", read.all[j].worst));
    json_object_set_new(params, "judgments", judgments);
    if (strings_length(study->annotators, 0))
        json_object_set_new(params, "annotator", json_string(strings_get(study->annotators, 0)));
    return call_print(args, "bws_judge", params, err);
}

const command_t bws_judge_command = {
    "bws judge",
    "PROJECT FILE",
    "Record an annotator's judgments, all or none",
    "FILE is the spreadsheet from `bws next`, filled in, or any table with the columns id, best "
    "and worst. A pick is a position from 1, a letter from A, or the text itself.",
    "cartal bws judge harshness ana.csv --annotator ana",
    {call_annotator_option, judgment_params, connection_params},
    run_judge,
};
