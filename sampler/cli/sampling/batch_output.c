#include "sampler/cli/sampling/batch_output.h"

#include "sampler/console/notes.h"
#include "sampler/console/table.h"
#include "sampler/formats/file.h"
#include "sampler/formats/json_figure.h"
#include "sampler/formats/write/writer.h"
#include "sampler/report/barren.h"

const param_t batch_output_params[] = {
    {"output", PARAM_STRING, "FILE", "Also write the batch to a file to label, such as batch.csv",
     .letter = 'o'},
    {0},
};

/* A reference is of little use without its authors and its DOI, and a pool is held without its
 * metadata. So for RIS the pool is read again, unless it was a pipe. Gives the metadata by id. */
static json_t *find_references(const args_t *args, const json_t *picks, err_t *err)
{
    json_auto_t *by_id = json_object();
    const char *pool = params_string(args->options, "pool");
    if (!pool || g_str_equal(pool, "-") || !g_file_test(pool, G_FILE_TEST_IS_REGULAR))
        return json_incref(by_id);
    for (size_t i = 0; i < json_array_size(picks); i++)
        json_object_set_new(by_id, params_string(json_array_get(picks, i), "id"), json_null());
    read_options_t options = read_options(args->options, READ_POOL);
    OWNED(reader) *reader = reader_open(pool, &options, err);
    for (;;) {
        OWNED(items) *items = NULL;
        if (!reader || reader_next(reader, &items, err) < 0)
            return NULL;
        if (!items)
            return json_incref(by_id);
        for (size_t i = 0; i < items->n; i++) {
            item_t item = items_get(items, i);
            if (json_object_get(by_id, item.id))
                json_object_set_new(by_id, item.id, json_string(item.metadata));
        }
    }
}

static int write_batch(const args_t *args, const char *path, const shown_batch_t *batch, err_t *err)
{
    const json_t *picks = batch->picks;
    write_options_t options = {.format = writer_format_of_path(path),
                               .classes =
                                   task_type(batch->task)->has_classes ? batch->classes : NULL,
                               .several = task_type(batch->task)->several};
    bool ris = g_strcmp0(options.format, "ris") == 0;
    json_auto_t *metadata = ris ? find_references(args, picks, err) : json_object();
    OWNED(output) *output = metadata ? output_open(path, err) : NULL;
    OWNED(writer) *writer = output ? writer_open(output_stream(output), &options, err) : NULL;
    if (!writer)
        return -1;
    for (size_t i = 0; i < json_array_size(picks); i++) {
        const json_t *pick = json_array_get(picks, i);
        item_t item = {.id = params_string(pick, "id"), .text = params_string(pick, "text")};
        item.metadata = params_string(metadata, item.id);
        if (writer_add(writer, &item, err) < 0)
            return -1;
    }
    if (writer_finish(writer, err) < 0)
        return -1;
    notes_print(writer_notes(writer));
    return output_commit(output, err);
}

static void print_batch(bool json, const json_t *picks, bool marked)
{
    OWNED(table) *table =
        table_new(json, marked ? "rank id score top_up text" : "rank id score text");
    for (size_t i = 0; i < json_array_size(picks); i++) {
        const json_t *pick = json_array_get(picks, i);
        table_add(table, json_pack("{sI ss so ss sO*}", "rank", (json_int_t)i + 1, "id",
                                   params_string(pick, "id"), "score",
                                   json_figure(params_real(pick, "score")), "text",
                                   params_string(pick, "text"), "top_up",
                                   marked ? json_object_get(pick, "top_up") : NULL));
    }
}

int batch_output_check(const args_t *args, err_t *err)
{
    const char *path = params_string(args->options, "output");
    return path ? writer_check_path(path, NULL, err) : 0;
}

int batch_output_show(const args_t *args, const shown_batch_t *batch, err_t *err)
{
    const json_t *options = batch->options, *picks = batch->picks;
    const char *path = params_string(args->options, "output");
    if (path && write_batch(args, path, batch, err) < 0)
        return -1;
    if (batch->fallback)
        terminal_note("fallback: %s", batch->fallback);
    barren_note(batch->barren, &terminal_progress);
    size_t n = json_array_size(picks);
    int64_t top_up = params_int(options, "top_up");
    if ((int64_t)n < MAX(params_int(options, "count"), top_up))
        terminal_note("the pool is exhausted: it has %zu different unlabeled text%s%s", n,
                      n == 1 ? "" : "s",
                      json_object_get(options, "where") ? " that --where lets through" : "");
    if (g_strcmp0(path, "-") != 0)
        print_batch(args->json, picks, top_up > 0);
    return 0;
}
