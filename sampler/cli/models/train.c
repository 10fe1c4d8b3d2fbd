#include "sampler/cli/models/commands.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/formats/file.h"
#include "sampler/formats/read/reader.h"
#include "sampler/local/class_file.h"
#include "sampler/local/train/train_files.h"

#include <unistd.h>

static const param_t options[] = {
    {"output", PARAM_STRING, "MODEL", "Where to save the model", .required = true, .letter = 'o'},
    {0},
};

static void describe(const args_t *args, const train_result_t *result, size_t size)
{
    const model_t *model = result->model;
    bool has_pool = params_string(args->options, "pool");
    json_auto_t *record = json_pack(
        "{s:s, s:s, s:s, s:I, s:o*, s:o*, s:I}", "model", params_string(args->options, "output"),
        "task", task_name(model->task), "learner", params_string(args->options, "learner"), "items",
        (json_int_t)result->labeled, "unlabeled",
        has_pool ? json_integer((json_int_t)result->unlabeled) : NULL, "classes",
        task_type(model->task)->has_classes ? json_integer(model_width(model)) : NULL, "bytes",
        (json_int_t)size);
    table_print_record(args->json, record);
}

static int run(const args_t *args, err_t *err)
{
    const char *path = params_string(args->options, "output");
    bool to_stdout = g_str_equal(path, "-");
    if (to_stdout && isatty(STDOUT_FILENO))
        return err_set(err, ERR_USAGE, "a model is not text: give -o a file");
    /* Opened first, so that a wrong path is not found out after an hour of training. */
    OWNED(output) *output = output_open(path, err);
    OWNED(train_result) *result =
        output ? train_files(args->options, &terminal_progress, err) : NULL;
    if (!result)
        return -1;
    g_autoptr(GBytes) file = model_pack(result->model);
    size_t size = g_bytes_get_size(file);
    if (size > MODEL_MAX_BYTES)
        return err_set(err, ERR_LIMIT, "the model is larger than %d MB", MODEL_MAX_BYTES >> 20);
    fwrite(g_bytes_get_data(file, NULL), 1, size, output_stream(output));
    if (output_commit(output, err) < 0)
        return -1;
    if (!to_stdout)
        describe(args, result, size);
    return 0;
}

const command_t train_command = {
    .name = "train",
    .summary = "Train a model on labeled items or class names, and save it",
    .example = "cartal train --labeled seed.csv -o topics.model --encoder all-MiniLM-L6-v2\n"
               "cartal train --class-file classes.csv --pool pool.csv -o topics.model --encoder "
               "all-MiniLM-L6-v2\n"
               "cartal train --labeled scores.jsonl -o harshness.model --task regress",
    .options = {train_files_options, class_file_options, options, trainer_options, feature_options,
                read_params},
    .run = run,
};
