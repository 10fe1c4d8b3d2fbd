/* cartal agreement, for a project or for files. */
#include "sampler/service/operations/agreement.h"
#include "sampler/cli/projects/commands.h"
#include "sampler/console/connection.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/formats/read_options.h"
#include "sampler/local/vote_files.h"
#include "sampler/service/operations/lists.h"

static const param_t file_task_option[] = {
    {"task", PARAM_STRING, "TASK", "What a file's labels are, if not what they look like",
     .choices = TASK_CHOICES},
    {0},
};

/* A project's name may hold a dot too, so then the file has to be there. */
static bool names_files(const args_t *args)
{
    const char *name = args->operands[0];
    json_auto_t *reading = params_pick(read_params, args->options);
    bool has_file_option = params_string(args->options, "task");
    const char *key;
    const json_t *value;
    json_object_foreach (reading, key, value)
        has_file_option |= !json_is_false(value);
    return has_file_option || args->n_operands > 1 || g_str_equal(name, "-") || strchr(name, '/') ||
           (strchr(name, '.') && g_file_test(name, G_FILE_TEST_IS_REGULAR));
}

static json_t *measure(const args_t *args, err_t *err)
{
    split_names(json_object_get(args->options, "order"));
    if (names_files(args))
        return vote_files_agreement(args->operands, args->options, &terminal_progress, err);
    json_t *result =
        connection_call(args, "agreement", connection_project_params(args, order_param), err);
    if (!result && strchr(args->operands[0], '.') &&
        (err->code == ERR_NOT_FOUND || err->code == ERR_UNAVAILABLE))
        err_prefix(err, "%s is no file", args->operands[0]);
    return result;
}

static void print_for_people(json_t *result)
{
    static const char *const tables[][2] = {{"annotators", "annotator votes agreement quality"},
                                            {"pairs", "first second shared agreement kappa"},
                                            {"confused", "first second texts"}};
    json_auto_t *figures = json_copy(result);
    json_object_del(figures, "note");
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        json_object_del(figures, tables[i][0]);
    table_print_record(false, figures);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        const json_t *rows = json_object_get(result, tables[i][0]);
        fputs(json_array_size(rows) ? "\n" : "", stdout);
        table_print(false, tables[i][1], rows);
    }
}

static int run_agreement(const args_t *args, err_t *err)
{
    json_auto_t *measured = measure(args, err);
    if (!measured)
        return -1;
    json_auto_t *result = params_pick(agreement_operation.result, measured);
    if (args->json)
        table_print_record(true, result);
    else
        print_for_people(result);
    if (params_string(result, "note"))
        terminal_note("%s", params_string(result, "note"));
    return 0;
}

const command_t agreement_command = {
    .name = "agreement",
    .operands = "PROJECT|FILE...",
    .summary = "Measure how far annotators agree, and each one's quality",
    .details = "alpha is Krippendorff's: like kappa, it is 1 for full agreement and 0 for chance. "
               "An annotator's quality is the share of their votes that the Dawid-Skene model "
               "takes to be right. Files need no service: give one for each annotator, or one "
               "with a row or a column for each.",
    .example = "cartal agreement reviews\ncartal agreement ana.csv ben.csv\n"
               "cartal agreement ratings.xlsx --votes ana,ben,cem --order low,medium,high",
    .options = {order_param, file_task_option, read_params, connection_params},
    .run = run_agreement,
};
