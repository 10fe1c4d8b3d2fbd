#include "sampler/cli/models/commands.h"
#include "sampler/console/notes.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "workers/models/fast.h"
#include "workers/models/featurizer.h"

#include <math.h>

enum {
    /* --fast holds this much of a file at a time, and each part gets a student of its own. */
    FAST_BYTES = 256 << 20,
    FAST_ROWS = 2000 * 1000,
};

static const param_t options[] = {
    {"fast", PARAM_FLAG, NULL,
     "Let n-grams learn from the model, whose encoder then reads only a sample and their doubtful "
     "texts"},
    {"probabilities", PARAM_FLAG, NULL, "Add each class's probability to the JSON"},
    {"vectors", PARAM_STRING, "FILE", "A .npy file with a row for each item, if training had one"},
    {0},
};

static int check_kind(const model_t *model, const items_t *items, const args_t *args, err_t *err)
{
    if ((model->space->sparse == SPARSE_PAIRS) == items->sparse_pairs)
        return 0;
    return err_set(err, ERR_INPUT, "the model was trained on %s, and %s holds %s",
                   items->sparse_pairs ? "texts" : "LIBSVM rows", args->operands[1],
                   items->sparse_pairs ? "LIBSVM rows" : "texts");
}

static void print_chunk(const model_t *model, const items_t *items, const float *outputs,
                        const args_t *args, table_t *table)
{
    bool all = params_flag(args->options, "probabilities");
    for (size_t i = 0; i < items->n; i++) {
        json_t *row = json_pack("{s:s}", "id", strings_get(items->ids, i));
        json_object_update_new(row,
                               model_prediction_json(model, outputs + i * model_width(model), all));
        json_object_set_new(row, "text", json_string(strings_get(items->texts, i)));
        table_add(table, row);
    }
}

static int predict_chunk(const trained_t *trained, const items_t *items, const vectors_t *given,
                         const args_t *args, table_t *table, err_t *err)
{
    if (check_kind(trained->model, items, args, err) < 0)
        return -1;
    g_autofree float *outputs = trained_apply(trained, items->texts, given, err);
    if (!outputs)
        return -1;
    print_chunk(trained->model, items, outputs, args, table);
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

static void tell_account(const model_t *model, cascade_account_t account)
{
    if (isnan(account.fidelity))
        return;
    g_autofree char *likeness =
        model->task == TASK_REGRESS
            ? g_strdup_printf("differs from its score by about %.2g", account.fidelity)
            : g_strdup_printf("gives its label to about %.0f%%", 100 * account.fidelity);
    progress_note(&terminal_progress,
                  "the model read %zu of %zu different texts; on the others, the student %s",
                  account.n_asked, account.n_different, likeness);
}

static int predict_part(const trained_t *trained, const GPtrArray *part, const args_t *args,
                        table_t *table, err_t *err)
{
    g_autofree const strings_t **chunks = g_new(const strings_t *, part->len + 1);
    for (size_t c = 0; c < part->len; c++)
        chunks[c] = ((const items_t *)part->pdata[c])->texts;
    OWNED(fast) *fast = fast_new(trained, chunks, part->len, err);
    if (!fast)
        return -1;
    for (size_t c = 0; c < part->len; c++) {
        g_autofree float *outputs = fast_outputs(fast, c);
        print_chunk(trained->model, part->pdata[c], outputs, args, table);
    }
    tell_account(trained->model, cascade_account(fast->cascade));
    return 0;
}

static void free_items(void *items)
{
    items_destroy((items_t **)&items);
}

static int predict_fast(const trained_t *trained, const args_t *args, table_t *table, err_t *err)
{
    featurizer_use_cache(trained->featurizer);
    read_options_t settings = read_options(args->options, READ_POOL);
    OWNED(reader) *reader = reader_open(args->operands[1], &settings, err);
    for (bool more = true; more;) {
        g_autoptr(GPtrArray) part = g_ptr_array_new_with_free_func(free_items);
        for (size_t bytes = 0, rows = 0; more && bytes < FAST_BYTES && rows < FAST_ROWS;) {
            OWNED(items) *items = NULL;
            if (!reader || reader_next(reader, &items, err) < 0 ||
                (items && check_kind(trained->model, items, args, err) < 0))
                return -1;
            if (!(more = items != NULL))
                break;
            bytes += items->texts->starts[items->n] + items->metadata->starts[items->n];
            rows += items->n;
            g_ptr_array_add(part, g_steal_pointer(&items));
        }
        if (part->len > 0 && predict_part(trained, part, args, table, err) < 0)
            return -1;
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
    bool is_fast = params_flag(args->options, "fast");
    if (is_fast && !fast_helps(trained))
        progress_note(&terminal_progress, "--fast has no effect on a model without an encoder");
    if (params_string(args->options, "vectors"))
        return predict_with_vectors(trained, args, table, err);
    return is_fast && fast_helps(trained) ? predict_fast(trained, args, table, err)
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
