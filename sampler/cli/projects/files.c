/* cartal import, label, export, backup and restore: the commands that move files. */
#include "sampler/cli/projects/commands.h"
#include "sampler/cli/projects/session.h"
#include "sampler/console/calls.h"
#include "sampler/console/table.h"
#include "sampler/editing/lists.h"
#include "sampler/formats/file.h"
#include "sampler/scheduler/operations/lists.h"
#include "sampler/service/operations/lists.h"

#include <signal.h>
#include <unistd.h>

/* Takes the reference to `result`, which is NULL after a failure. */
static int print_result(const args_t *args, json_t *result)
{
    json_auto_t *owned = result;
    if (owned)
        table_print_record(args->json, owned);
    return owned ? 0 : -1;
}

static void print_dry_run(const args_t *args, const json_t *files)
{
    for (size_t i = 0; i < json_array_size(files); i++) {
        json_t *file = json_array_get(files, i);
        if (args->json) {
            table_print_record(true, file);
            continue;
        }
        json_auto_t *preview = json_incref(json_object_get(file, "preview"));
        json_object_del(file, "preview");
        fputs(i ? "\n" : "", stdout);
        table_print_record(false, file);
        putchar('\n');
        table_print(false, "id label text", preview);
    }
}

static int run_import(const args_t *args, err_t *err)
{
    OWNED(session) *session = session_open(args, args->operands[0], err);
    const char *vectors_path = params_string(args->options, "vectors");
    OWNED(npy) *vectors = NULL;
    if (!session || (vectors_path && !(vectors = npy_read(vectors_path, err))))
        return -1;
    /* Among several files, one may be a pool without the column that --label names. */
    read_mode_t mode = args->n_operands > 2 ? READ_POOL : READ_ITEMS;
    import_options_t options = {.paths = args->operands + 1,
                                .read = read_options(args->options, mode),
                                .vectors = vectors,
                                .task = params_string(args->options, "task"),
                                .dry_run = params_flag(args->options, "dry_run")};
    json_auto_t *summary = transfer_import(session_transfer(session), &options, err);
    session_destroy(&session);
    if (!summary)
        return -1;
    if (options.dry_run) {
        print_dry_run(args, json_object_get(summary, "files"));
        return 0;
    }
    json_auto_t *shown = json_object();
    for (const param_t *key = import_result; key->name; key++)
        if (args->json || (key->kind != PARAM_ARRAY && !g_str_equal(key->name, "notice")))
            json_object_set(shown, key->name, json_object_get(summary, key->name));
    return print_result(args, json_incref(shown));
}

static const param_t import_options[] = {
    {"vectors", PARAM_STRING, "FILE", "A .npy file with a row for each item, to use as features"},
    {"dry_run", PARAM_FLAG, NULL, "Show how the files would be read, and change nothing"},
    {0},
};

const command_t import_command = {
    .name = "import",
    .operands = "PROJECT FILE...",
    .summary = "Add the items in files to a project, creating it if need be",
    .details = "Rows with a label are the seed, and the others the pool. All files are added, or "
               "none. A file that was imported before adds nothing.",
    .example = "cartal import reviews seed.csv pool.jsonl\n"
               "cartal import papers export.xlsx --text title,abstract --dry-run",
    .options = {import_options, task_param, read_params, connection_params},
    .run = run_import,
};

static int run_label(const args_t *args, err_t *err)
{
    OWNED(session) *session = session_open(args, args->operands[0], err);
    if (!session)
        return -1;
    read_options_t options = read_options(args->options, READ_LABELS);
    return print_result(args, transfer_labels(session_transfer(session), args->operands[1],
                                              &options, params_string(args->options, "annotator"),
                                              params_flag(args->options, "final"), err));
}

const command_t label_command = {
    .name = "label",
    .operands = "PROJECT FILE",
    .summary = "Record the labels in a file of ids and labels",
    .details =
        "A file with an unknown id or a refused label changes nothing. An annotator's second "
        "label for an item replaces their first. Without --annotator, the labels are those "
        "of \"" ANONYMOUS "\".",
    .example = "cartal label reviews answers.csv --annotator ana\n"
               "echo '{\"id\": \"r17\", \"label\": \"harsh\"}' | cartal label reviews -",
    .options = {call_annotator_option, final_param, read_params, connection_params},
    .run = run_label,
};

static const param_t output_option[] = {
    {"output", PARAM_STRING, "FILE", "Where to write", "-", .letter = 'o'},
    {0},
};

static int open_datasheet(const args_t *args, export_options_t *options, output_t **output,
                          err_t *err)
{
    const char *path = params_string(args->options, "datasheet");
    if (!path)
        return 0;
    g_autofree char *lower = g_ascii_strdown(path, -1);
    options->as_markdown = g_str_has_suffix(lower, ".md");
    if (!options->as_markdown && !g_str_has_suffix(lower, ".html"))
        return err_set(err, ERR_USAGE, "the datasheet's name must end in .html or .md");
    if (!(*output = output_open(path, err)))
        return -1;
    options->datasheet = output_stream(*output);
    return 0;
}

static int run_export(const args_t *args, err_t *err)
{
    const char *path = params_string(args->options, "output");
    const char *format = params_string(args->options, "format");
    json_auto_t *filters = params_pick(filter_params, args->options);
    export_options_t options = {.format = format ? format : writer_format_of_path(path),
                                .filters = filters,
                                .round = params_int(args->options, "round"),
                                .labeled = params_flag(args->options, "labeled"),
                                .complete = params_flag(args->options, "complete"),
                                .split = params_string(args->options, "split")};
    if (params_flag(args->options, "batch") && !options.round)
        options.round = EXPORT_LATEST_ROUND;
    if (writer_check_path(path, format, err) < 0)
        return -1;
    OWNED(session) *session = session_open(args, args->operands[0], err);
    OWNED(output) *output = session ? output_open(path, err) : NULL;
    OWNED(output) *datasheet = NULL;
    if (!output || open_datasheet(args, &options, &datasheet, err) < 0)
        return -1;
    signal(SIGPIPE, SIG_DFL); /* `| head` is no error to report */
    if (isatty(fileno(output_stream(output))))
        session_transfer(session)->progress = NULL;
    if (transfer_export(session_transfer(session), &options, output_stream(output), err) < 0 ||
        (datasheet && output_commit(datasheet, err) < 0))
        return -1;
    return output_commit(output, err);
}

static const param_t export_options[] = {
    {"labeled", PARAM_FLAG, NULL, "Only the items that have a label"},
    {"complete", PARAM_FLAG, NULL,
     "Have the model label what people have not, and add label_source and confidence"},
    {"datasheet", PARAM_STRING, "FILE",
     "Also describe the finished set and its certificate, as .html or .md"},
    {"batch", PARAM_FLAG, NULL, "Only the latest round's batch, with each item's rank and score"},
    {"round", PARAM_INT, "N", "Only this round's batch", .min = 1, .max = G_MAXINT32},
    {0},
};

const command_t export_command = {
    .name = "export",
    .operands = "PROJECT",
    .summary = "Write a project's items and labels, or one round's batch",
    .details =
        "The format is the one that --format names, or else that of the file's name, or else "
        "JSON Lines. A label that came from a duplicate text is marked as inherited.",
    .example = "cartal export reviews --labeled -o labels.csv\n"
               "cartal export reviews --label harsh --where venue=ACL -o harsh.csv\n"
               "cartal export reviews --complete -o all.csv --datasheet datasheet.html\n"
               "cartal export reviews --batch --format label-studio -o tasks.json",
    .options = {output_option, write_params, export_options, split_param, filter_params,
                connection_params},
    .run = run_export,
};

static int run_backup(const args_t *args, err_t *err)
{
    const char *path = params_string(args->options, "output");
    bool to_stdout = strcmp(path, "-") == 0;
    if (to_stdout && isatty(STDOUT_FILENO))
        return err_set(err, ERR_USAGE, "a backup is not for a terminal; name a file with -o");
    OWNED(session) *session = session_open(args, args->operands[0], err);
    OWNED(output) *output = session ? output_open(path, err) : NULL;
    json_auto_t *saved =
        output ? transfer_backup(session_transfer(session), output_stream(output), err) : NULL;
    if (!saved || output_commit(output, err) < 0)
        return -1;
    return to_stdout ? 0 : print_result(args, json_incref(saved));
}

static const param_t backup_options[] = {
    {"output", PARAM_STRING, "BACKUP", "Where to write", "-", .letter = 'o'},
    {0},
};

const command_t backup_command = {
    .name = "backup",
    .operands = "PROJECT",
    .summary = "Save a whole project, with its label history and rounds, in one file",
    .details = "The file shows one moment, and annotators can go on working meanwhile.",
    .example = "cartal backup reviews -o reviews.cartal",
    .options = {backup_options, connection_params},
    .run = run_backup,
};

static int run_restore(const args_t *args, err_t *err)
{
    OWNED(session) *session = session_open(args, params_string(args->options, "as"), err);
    return session ? print_result(
                         args, transfer_restore(session_transfer(session), args->operands[0], err))
                   : -1;
}

static const param_t restore_options[] = {
    {"as", PARAM_STRING, "PROJECT", "The project's name, if not the one in the backup"},
    {0},
};

const command_t restore_command = {
    .name = "restore",
    .operands = "FILE",
    .summary = "Make a project from a backup",
    .details = "It never replaces a project, and a damaged file changes nothing.",
    .example = "cartal restore reviews.cartal --as reviews-copy",
    .options = {restore_options, connection_params},
    .run = run_restore,
};
