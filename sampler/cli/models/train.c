#include "sampler/cli/models/commands.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/formats/file.h"
#include "sampler/formats/read/reader.h"
#include "sampler/local/train/labeled.h"
#include "sampler/local/train/trainer.h"

#include <unistd.h>

static const param_t options[] = {
    {"output", PARAM_STRING, "MODEL", "Where to save the model", .required = true, .letter = 'o'},
    {0},
};

static GBytes *train(const labeled_files_t *labeled, const json_t *values, err_t *err)
{
    OWNED(trainer) *trainer =
        trainer_open(values, labeled->items->sparse_pairs, &terminal_progress, err);
    OWNED(vectors) *given = NULL;
    if (!trainer || labeled_vectors(values, labeled, NULL, &given, NULL, err) < 0)
        return NULL;
    OWNED(model) *model = trainer_train(trainer, labeled->items->texts, given, labeled->targets,
                                        labeled->classes, NULL, err);
    return model ? model_pack(model) : NULL;
}

static void describe(const args_t *args, const labeled_files_t *labeled, size_t size)
{
    const targets_t *targets = labeled->targets;
    json_auto_t *record = json_pack(
        "{s:s, s:s, s:s, s:I, s:o*, s:I}", "model", params_string(args->options, "output"), "task",
        task_name(targets->task), "learner", params_string(args->options, "learner"), "items",
        (json_int_t)targets->n, "classes",
        targets->task == TASK_REGRESS ? NULL : json_integer(targets->width), "bytes",
        (json_int_t)size);
    table_print_record(args->json, record);
}

static int run(const args_t *args, err_t *err)
{
    const char *path = params_string(args->options, "output");
    bool to_stdout = g_str_equal(path, "-");
    if (to_stdout && isatty(STDOUT_FILENO))
        return err_set(err, ERR_USAGE, "a model is not text: give -o a file");
    OWNED(labeled_files) *labeled = labeled_read(args->options, &terminal_progress, err);
    /* Opened first, so that a wrong path is not found out after an hour of training. */
    OWNED(output) *output = labeled ? output_open(path, err) : NULL;
    g_autoptr(GBytes) file = output ? train(labeled, args->options, err) : NULL;
    if (!file)
        return -1;
    size_t size = g_bytes_get_size(file);
    if (size > MODEL_MAX_BYTES)
        return err_set(err, ERR_LIMIT, "the model is larger than %d MB", MODEL_MAX_BYTES >> 20);
    fwrite(g_bytes_get_data(file, NULL), 1, size, output_stream(output));
    if (output_commit(output, err) < 0)
        return -1;
    if (!to_stdout)
        describe(args, labeled, size);
    return 0;
}

const command_t train_command = {
    .name = "train",
    .summary = "Train a model on labeled items and save it",
    .example = "cartal train --labeled seed.csv -o topics.model --encoder all-MiniLM-L6-v2\n"
               "cartal train --labeled scores.jsonl -o harshness.model --task regress",
    .options = {labeled_options, options, trainer_options, feature_options, read_params},
    .run = run,
};
