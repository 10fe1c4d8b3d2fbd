/* cartal annotators and questions: who may label, and how they are tested. */
#include "sampler/cli/projects/people.h"

#include "sampler/cli/projects/commands.h"
#include "sampler/cli/projects/session.h"
#include "sampler/console/connection.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/formats/label.h"
#include "sampler/formats/read/reader.h"
#include "sampler/service/operations/people.h"

static int run_annotators(const args_t *args, err_t *err)
{
    json_t *excluded = json_object_get(args->options, "exclude");
    json_t *admitted = json_object_get(args->options, "admit");
    if (excluded && admitted)
        return err_set(err, ERR_USAGE, "give --exclude or --admit, not both");
    if (!excluded && params_flag(args->options, "keep_labels"))
        return err_set(err, ERR_USAGE, "--keep-labels goes with --exclude");
    json_t *params = connection_project_params(args, excluded ? keep_labels_param : NULL);
    if (excluded || admitted) {
        json_object_set(params, "annotator", excluded ? excluded : admitted);
        return print_call(args, excluded ? "annotator_exclude" : "annotator_admit", params, err);
    }
    json_auto_t *result = connection_call(args, "annotators", params, err);
    if (result)
        table_print(args->json, "annotator standing answers skips set_aside test checks",
                    json_object_get(result, "annotators"));
    return result ? 0 : -1;
}

static const param_t standing_options[] = {
    {"exclude", PARAM_STRING, "NAME", "Stop this annotator, and set their labels and skips aside"},
    {"admit", PARAM_STRING, "NAME", "Let this annotator label, and count their work again"},
    {0},
};

const command_t annotators_command = {
    .name = "annotators",
    .operands = "PROJECT",
    .summary = "List the annotators, or exclude or admit one",
    .details = "An excluded annotator's items go to others, and a certificate that their work is "
               "part of is void. Nothing is deleted, so --admit brings their work back.",
    .example = "cartal annotators reviews\ncartal annotators reviews --exclude cem",
    .options = {standing_options, keep_labels_param, connection_params},
    .run = run_annotators,
};

static const char *const kinds[] = {"test", "checks"};

/* Adds a file's ids to `ids` and its answers to `labels`. */
static int read_questions(const char *path, const read_options_t *options, strings_t *notes,
                          json_t *ids, json_t *labels, err_t *err)
{
    OWNED(items) *items = items_read(path, options, notes, err);
    if (!items)
        return -1;
    if (items->n == 0 || items->n > MAX_QUESTIONS_OF_A_KIND)
        return err_set(err, items->n ? ERR_LIMIT : ERR_INPUT,
                       "%s has %zu labeled rows, and must have from 1 to %d", path, items->n,
                       MAX_QUESTIONS_OF_A_KIND);
    for (size_t i = 0; i < items->n; i++) {
        item_t item = items_get(items, i);
        json_array_append_new(ids, json_string(item.id));
        json_array_append_new(
            labels, json_pack("{s:s, s:o}", "id", item.id, "label", label_to_json(item.label)));
    }
    return 0;
}

/* Puts each kind's ids among the parameters, and the files' answers into `labels`. */
static int add_questions(const args_t *args, const transfer_t *transfer, json_t *params,
                         json_t *labels, err_t *err)
{
    json_auto_t *settings =
        remote_call(transfer->remote, "project_show", connection_project_params(args, NULL), err);
    if (!settings)
        return -1;
    read_options_t options = read_options(args->options, READ_LABELS);
    options.task = params_string(settings, "task");
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const char *path = params_string(args->options, kinds[i]);
        if (!path)
            continue;
        json_t *ids = json_array();
        json_object_set_new(params, kinds[i], ids);
        if (!g_str_equal(path, "none") &&
            read_questions(path, &options, transfer->notes, ids, labels, err) < 0)
            return -1;
    }
    return 0;
}

/* A dry run comes first, so that no label is made final for questions that are then refused. */
static int give_answers(const args_t *args, const remote_t *remote, const json_t *questions,
                        json_t *labels, err_t *err)
{
    json_t *trial = json_copy((json_t *)questions);
    json_object_set_new(trial, "dry_run", json_true());
    json_auto_t *tried = remote_call(remote, "questions_set", trial, err);
    if (!tried)
        return -1;
    json_t *params = connection_project_params(args, NULL);
    json_object_update_new(params, json_pack("{s:O, s:b, s:s}", "labels", labels, "final", true,
                                             "annotator", "owner"));
    json_auto_t *counts = remote_call(remote, "label", params, err);
    if (params_string(counts, "notice"))
        terminal_note("%s", params_string(counts, "notice"));
    return counts ? 0 : -1;
}

static int run_questions(const args_t *args, err_t *err)
{
    OWNED(session) *session = session_open(args, args->operands[0], err);
    const transfer_t *transfer = session ? session_transfer(session) : NULL;
    json_auto_t *params = connection_project_params(args, exam_params), *labels = json_array();
    if (!transfer || add_questions(args, transfer, params, labels, err) < 0 ||
        (json_array_size(labels) && give_answers(args, transfer->remote, params, labels, err) < 0))
        return -1;
    const char *op = json_object_size(params) > 1 ? "questions_set" : "questions";
    json_auto_t *result = remote_call(transfer->remote, op, json_incref(params), err);
    if (!result)
        return -1;
    if (args->json) {
        table_print_record(true, result);
        return 0;
    }
    json_auto_t *rule = params_pick(exam_params, result);
    const json_t *questions = json_object_get(result, "questions");
    table_print_record(false, rule);
    fputs(json_array_size(questions) ? "\n" : "", stdout);
    table_print(false, "kind id label text", questions);
    return 0;
}

static const param_t question_options[] = {
    {"test", PARAM_STRING, "FILE",
     "The qualification test, as ids with their right labels; or none"},
    {"checks", PARAM_STRING, "FILE", "The hidden checks, likewise"},
    {0},
};

const command_t questions_command = {
    .name = "questions",
    .operands = "PROJECT",
    .summary = "Show or set the qualification test and the hidden checks",
    .details = "Questions are items of the project. The files' labels become their final labels.",
    .example = "cartal questions reviews --test test.csv --checks checks.csv --pass 0.8",
    .options = {question_options, exam_params, read_params, connection_params},
    .run = run_questions,
};
