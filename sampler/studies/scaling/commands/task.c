/* What the owner of a scaling task does: `bws create`, `status`, `admit` and `export`. */
#include "sampler/studies/scaling/task.h"

#include "sampler/console/calls.h"
#include "sampler/console/notes.h"
#include "sampler/console/table.h"
#include "sampler/studies/scaling/commands/scaling.h"
#include "sampler/studies/scaling/read.h"
#include "sampler/studies/scaling/write.h"

static int add_items(json_t *params, const args_t *args, err_t *err)
{
    json_t *all = json_array();
    json_object_set_new(params, "items", all);
    size_t bytes = 0;
    for (const char *const *path = args->operands + 1; *path; path++) {
        OWNED(items) *items = items_read_noting(*path, args->options, READ_ITEMS, err);
        if (!items)
            return -1;
        bytes += items->texts->starts[items->n] + items->ids->starts[items->n];
        if (json_array_size(all) + items->n > TASK_MAX_ITEMS)
            return err_set(err, ERR_LIMIT, "a scaling task holds at most %d items", TASK_MAX_ITEMS);
        if (bytes > MESSAGE_MAX_HEAD / 2)
            return err_set(err, ERR_LIMIT,
                           "the files hold more than %d MB of text; import them into a project, "
                           "and name that with --from and --whole",
                           MESSAGE_MAX_HEAD / 2 >> 20);
        for (size_t i = 0; i < items->n; i++)
            json_array_append_new(all, json_pack("{s:s, s:s}", "id", strings_get(items->ids, i),
                                                 "text", strings_get(items->texts, i)));
    }
    return 0;
}

/* From the file that the option `key` names, if it is given. */
static int add_questions(json_t *params, const args_t *args, const char *key, err_t *err)
{
    const char *path = params_string(args->options, key);
    if (!path)
        return 0;
    OWNED(study) *study = study_new();
    OWNED(strings) *notes = strings_new();
    if (study_read_judgments(study, path, &(judgment_options_t){.annotator = ""}, notes, err))
        return -1;
    notes_print(notes);
    bws_judgments_t answers = study_judgments(study);
    if (!answers.n)
        return err_set(err, ERR_INPUT, "%s holds no question with its answer", path);
    json_t *questions = json_array();
    for (const bws_judgment_t *answer = answers.all; answer < answers.all + answers.n; answer++) {
        json_t *texts = json_array();
        for (size_t i = 0; i < answer->size; i++)
            json_array_append_new(texts, json_string(study_text(study, answer->items[i])));
        json_array_append_new(questions, json_pack("{s:o, s:i, s:i}", "texts", texts, "best",
                                                   answer->best, "worst", answer->worst));
    }
    return json_object_set_new(params, key, questions);
}

static int add_rounds(json_t *params, const json_t *given, err_t *err)
{
    if (given)
        json_object_set_new(params, "rounds", json_array());
    for (size_t i = 0; i < json_array_size(given); i++) {
        const char *text = json_string_value(json_array_get(given, i));
        gint64 number;
        if (!g_ascii_string_to_signed(text, 10, 1, INT32_MAX, &number, NULL))
            return err_set(err, ERR_USAGE, "--round takes a round's number, not \"%s\"", text);
        json_array_append_new(json_object_get(params, "rounds"), json_integer(number));
    }
    return 0;
}

static void print_status(const args_t *args, const json_t *status)
{
    if (args->json) {
        table_print_record(true, status);
        return;
    }
    const char *const keys[] = {"project", "quality", "adaptive",  "flip",
                                "items",   "tuples",  "judgments", "wanted"};
    json_auto_t *record = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_set(record, keys[i], json_object_get(status, keys[i]));
    table_print_record(false, record);
    const json_t *annotators = json_object_get(status, "annotators");
    fputs(json_array_size(annotators) ? "\n" : "", stdout);
    table_print(false, "annotator standing judgments test checks", annotators);
}

static int run_create(const args_t *args, err_t *err)
{
    if (args->n_operands == 1 && !params_string(args->options, "from"))
        return err_set(err, ERR_USAGE, "name files of items, or a project with --from");
    json_auto_t *params = connection_project_params(args, scaling_params);
    json_object_update_new(params, params_pick(bws_design_params, args->options));
    if (add_rounds(params, json_object_get(args->options, "round"), err) ||
        add_items(params, args, err) || add_questions(params, args, "test", err) ||
        add_questions(params, args, "checks", err))
        return -1;
    json_auto_t *status = connection_call(args, "bws_create", json_incref(params), err);
    if (status)
        print_status(args, status);
    return status ? 0 : -1;
}

static const param_t create_options[] = {
    {"round", PARAM_STRINGS, "N",
     "With --from, only this round; by default all that were asked for"},
    {"test", PARAM_STRING, "FILE", "The qualification test, as judgments with the right picks"},
    {"checks", PARAM_STRING, "FILE", "The hidden check questions, likewise"},
    {0},
};

const command_t bws_create_command = {
    "bws create",
    "PROJECT [FILE...]",
    "Start a scaling task, whose tuples annotators lease and judge",
    "The items come from files, from another project's rounds, or from both. The task is a project "
    "of its own, so tokens, skip, undo, backup and restore work on it.",
    "cartal bws create harshness comments.csv --quality harsh --flip --test test.csv\n"
    "cartal bws create harshness quotes.csv --from reviews --adaptive --budget 8000",
    {scaling_params, create_options, bws_design_params, read_params, connection_params},
    run_create,
};

static int run_status(const args_t *args, err_t *err)
{
    json_auto_t *status =
        connection_call(args, "bws_status", connection_project_params(args, NULL), err);
    if (status)
        print_status(args, status);
    return status ? 0 : -1;
}

const command_t bws_status_command = {
    "bws status",
    "PROJECT",
    "Show a scaling task's progress and its annotators",
    "The columns test and checks give each annotator's share of right picks.",
    "cartal bws status harshness",
    {connection_params},
    run_status,
};

static int run_admit(const args_t *args, err_t *err)
{
    json_t *params = connection_project_params(args, admit_param);
    g_autofree char *annotator = g_utf8_make_valid(args->operands[1], -1);
    json_object_set_new(params, "annotator", json_string(annotator));
    return call_print(args, "bws_admit", params, err);
}

const command_t bws_admit_command = {
    "bws admit",
    "PROJECT ANNOTATOR",
    "Overrule the test and the checks for one annotator",
    "An admitted annotator needs no test, and is never excluded for their checks. The judgments of "
    "an excluded one are kept, and count again once they are admitted.",
    "cartal bws admit harshness ana\n"
    "cartal bws admit harshness bo --exclude",
    {admit_param, connection_params},
    run_admit,
};

study_t *fetch_study(const args_t *args, const char *project, json_t **status, err_t *err)
{
    OWNED(client) *client = connection_open(args, err);
    g_autofree char *name = g_utf8_make_valid(project, -1);
    *status =
        client ? client_call(client, "bws_status", json_pack("{s:s}", "project", name), err) : NULL;
    remote_t remote = connection_remote(client);
    return *status ? task_read_study(&remote, name, err) : NULL;
}

static int run_export(const args_t *args, err_t *err)
{
    json_auto_t *status = NULL;
    OWNED(study) *study = fetch_study(args, args->operands[0], &status, err);
    if (!study)
        return -1;
    if (!study->judgments->len)
        return err_set(err, ERR_CONFLICT, "%s holds no judgments yet", args->operands[0]);
    if (params_flag(status, "adaptive"))
        terminal_note("these tuples were chosen adaptively: score them with --method luce");
    json_auto_t *rows = study_judgment_rows(study);
    return show_tuples(args, rows, err);
}

const command_t bws_export_command = {
    "bws export",
    "PROJECT",
    "Write out a scaling task's judgments",
    "It leaves out the test, the checks and the judgments of excluded annotators. For the scores, "
    "see `cartal bws score --project`.",
    "cartal bws export harshness -o judgments.csv",
    {tuple_output_params, connection_params},
    run_export,
};
