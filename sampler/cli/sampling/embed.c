#include "sampler/cli/sampling/embed.h"

#include "sampler/console/notes.h"
#include "sampler/console/table.h"
#include "sampler/formats/file.h"
#include "sampler/formats/npy.h"
#include "workers/models/encoders/encoder.h"

static const param_t embed_params[] = {
    {"encoder", PARAM_STRING, "E", ENCODER_HELP, .required = true},
    {"output", PARAM_STRING, "F.npy", "Where to write the vectors, or - for stdout",
     .required = true, .letter = 'o'},
    {0},
};

/* Embedding can take an hour, which a mistyped folder should not cost. */
static int check_writable(const char *path, err_t *err)
{
    bool is_stream =
        g_str_equal(path, "-") || (g_file_test(path, G_FILE_TEST_EXISTS) &&
                                   !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR));
    OWNED(output) *trial = is_stream ? NULL : output_open(path, err);
    return is_stream || trial ? 0 : -1;
}

static size_t count_zero_rows(const float *rows, size_t n, size_t dimension)
{
    size_t zero_rows = 0;
    for (const float *row = rows; row < rows + n * dimension; row += dimension) {
        size_t zeros = 0;
        while (zeros < dimension && row[zeros] == 0)
            zeros++;
        zero_rows += zeros == dimension;
    }
    return zero_rows;
}

static int run_embed(const args_t *args, err_t *err)
{
    const char *path = params_string(args->options, "output");
    if (check_writable(path, err))
        return -1;
    OWNED(items) *items = items_read_noting(args->operands[0], args->options, READ_ITEMS, err);
    if (!items)
        return -1;
    OWNED(encoder) *encoder =
        encoder_open(params_string(args->options, "encoder"), &terminal_progress, err);
    if (!encoder)
        return -1;
    size_t dimension = encoder_dimension(encoder);
    g_autofree float *rows = encoder_embed(encoder, items->texts, &terminal_progress, err);
    terminal_end_progress();
    if (!rows || npy_write(path, rows, items->n, dimension, err))
        return -1;

    size_t zero_rows = count_zero_rows(rows, items->n, dimension);
    if (zero_rows)
        terminal_note("the encoder knows no word of %zu of the %zu texts, so their rows are zeros",
                      zero_rows, items->n);
    json_auto_t *summary = json_pack("{s:I, s:I, s:s}", "rows", (json_int_t)items->n, "dimension",
                                     (json_int_t)dimension, "encoder", encoder_identity(encoder));
    if (!g_str_equal(path, "-"))
        table_print_record(args->json, summary);
    return 0;
}

const command_t embed_command = {
    .name = "embed",
    .operands = "FILE",
    .summary = "Turn texts into vectors with a pretrained encoder",
    .details = "Writes a float32 NumPy array with one row for each item, in the file's order. Rows "
               "without a text are reported and left out. A model that is named is downloaded "
               "once, into the Hugging Face cache.",
    .example = "cartal embed pool.csv --encoder all-MiniLM-L6-v2 -o pool.npy\n"
               "cartal embed pool.csv --encoder intfloat/e5-small-v2:int8 -o pool.npy\n"
               "cartal embed pool.csv --encoder glove.6B.300d.txt -o pool.npy",
    .options = {embed_params, read_params},
    .run = run_embed,
};
