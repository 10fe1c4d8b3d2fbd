#include "sampler/cli/models/commands.h"
#include "sampler/console/notes.h"
#include "sampler/console/table.h"
#include "workers/models/featurizer.h"

static const param_t options[] = {
    {"probabilities", PARAM_FLAG, NULL, "Add each class's probability to the JSON"},
    {"vectors", PARAM_STRING, "FILE", "A .npy file with a row for each item, if training had one"},
    {0},
};

static int predict_chunk(const trained_t *trained, const items_t *items, const vectors_t *given,
                         const args_t *args, table_t *table, err_t *err)
{
    const model_t *model = trained->model;
    if ((model->space->sparse == SPARSE_PAIRS) != items->sparse_pairs)
        return err_set(err, ERR_INPUT, "the model was trained on %s, and %s holds %s",
                       items->sparse_pairs ? "texts" : "LIBSVM rows", args->operands[1],
                       items->sparse_pairs ? "LIBSVM rows" : "texts");
    json_auto_t *predictions = trained_predict(trained, items->texts, given,
                                               params_flag(args->options, "probabilities"), err);
    if (!predictions)
        return -1;
    for (size_t i = 0; i < items->n; i++) {
        json_t *row = json_pack("{s:s}", "id", strings_get(items->ids, i));
        json_object_update(row, json_array_get(predictions, i));
        json_object_set_new(row, "text", json_string(strings_get(items->texts, i)));
        table_add(table, row);
    }
    return 0;
}

static const char *columns_for(const model_t *model)
{
    if (model->task == TASK_REGRESS)
        return "id value text";
    return predictor_is_probabilistic(model->predictor) ? "id label confidence text"
                                                        : "id label text";
}

/* The user's vectors must be counted against all the items before anything is printed. */
static int predict_with_vectors(const trained_t *trained, const args_t *args, table_t *table,
                                err_t *err)
{
    OWNED(vectors) *given = item_file_vectors(json_object_get(args->options, "vectors"), err);
    OWNED(items) *items =
        given ? items_read_noting(args->operands[1], args->options, READ_POOL, err) : NULL;
    if (!items || featurizer_check_count(given, items->n, err) < 0)
        return -1;
    return predict_chunk(trained, items, given, args, table, err);
}

static int predict_streaming(const trained_t *trained, const args_t *args, table_t *table,
                             err_t *err)
{
    read_options_t settings = read_options(args->options, READ_POOL);
    OWNED(reader) *reader = reader_open(args->operands[1], &settings, err);
    for (bool more = true; more;) {
        OWNED(items) *items = NULL;
        if (!reader || reader_next(reader, &items, err) < 0 ||
            (items && predict_chunk(trained, items, NULL, args, table, err) < 0))
            return -1;
        more = items != NULL;
    }
    notes_print(reader_notes(reader));
    return 0;
}

static int run(const args_t *args, err_t *err)
{
    OWNED(trained) *trained = model_file_open(args->operands[0], args->options, err);
    if (!trained)
        return -1;
    OWNED(table) *table = table_new(args->json, columns_for(trained->model));
    return params_string(args->options, "vectors") ? predict_with_vectors(trained, args, table, err)
                                                   : predict_streaming(trained, args, table, err);
}

const command_t predict_command = {
    .name = "predict",
    .operands = "MODEL FILE",
    .summary = "Label or score items with a trained model",
    .example = "cartal predict topics.model pool.csv --json > predictions.jsonl",
    .options = {options, model_file_options, read_params},
    .run = run,
};
