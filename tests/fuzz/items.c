/* The item reader. What it accepts must keep its promises, and come back from an export. */
#include "sampler/formats/npy.h"
#include "sampler/formats/parse/json_row.h"
#include "sampler/formats/read/reader.h"
#include "sampler/formats/write/writer.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <zip.h>

static void check_items(const items_t *items)
{
    for (size_t i = 0; i < items->n; i++) {
        item_t item = items_get(items, i);
        const char *strings[] = {item.id, item.text, item.label, item.metadata, item.annotator};
        for (size_t s = 0; s < G_N_ELEMENTS(strings); s++)
            g_assert(g_utf8_validate(strings[s], -1, NULL));
        g_assert(*item.id && *item.text && strlen(item.text) == strings_length(items->texts, i));
        json_auto_t *metadata = *item.metadata ? json_loads(item.metadata, 0, NULL) : json_object();
        g_assert(json_is_object(metadata));
    }
}

static GBytes *exported(const items_t *items, const char *format)
{
    char *bytes;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);
    err_t err;
    OWNED(writer) *writer = writer_open(out, &(write_options_t){format}, &err);
    if (writer_add_items(writer, items, &err) < 0 || writer_finish(writer, &err) < 0)
        g_error("%s", err.message);
    fclose(out);
    return g_bytes_new_with_free_func(bytes, size, free, bytes);
}

static void check_round_trip(const items_t *items, const char *format)
{
    g_autoptr(GBytes) file = exported(items, format);
    read_options_t options = {
        format, "text", "label", "id", .content = file, .task = "multilabel", .mode = READ_LABELED};
    err_t err;
    OWNED(items) *back = items_read("export", &options, NULL, &err);
    if (!back)
        g_error("%s", err.message);
    g_assert_cmpuint(back->n, ==, items->n);
    for (size_t i = 0; i < items->n; i++) {
        g_assert_cmpstr(strings_get(back->ids, i), ==, strings_get(items->ids, i));
        g_assert_cmpstr(strings_get(back->texts, i), ==, strings_get(items->texts, i));
        g_assert_cmpstr(strings_get(back->labels, i), ==, strings_get(items->labels, i));
    }
}

/* The size picks the options, so that the seeds stay ordinary files. */
static void read_items(const char *name, GBytes *input)
{
    static const read_options_t variations[] = {
        {0},
        {.mode = READ_LABELED, .label_separator = "#"},
        {.mode = READ_POOL, .id = "id"},
        {.encoding = "windows-1252"},
        {.no_header = true, .no_quotes = true, .text = "1,2"},
        {.missing = ""},
        {.votes = "label"},
        {.label = "label..year", .empty = "none"},
        {.quote = "'", .delimiter = "|", .backslashes = true},
        {.key = "data", .task = "multilabel"},
        {0},
    };
    size_t size = g_bytes_get_size(input);
    read_options_t options = variations[size % G_N_ELEMENTS(variations)];
    options.content = input;
    err_t err = {0};
    OWNED(items) *items = items_read(name, &options, NULL, &err);
    if (!items) {
        fuzz_check_refusal(&err);
        return;
    }
    check_items(items);
    if (items->n)
        check_round_trip(items, size % 2 ? "jsonl" : "csv");
}

FUZZ_TARGET(csv, NULL)
{
    read_items(g_bytes_get_size(input) % 3 ? "a.csv" : "a.tsv", input);
}

/* Our scanner must take all that jansson takes, and make the same of it. */
static void compare_with_jansson(GBytes *input)
{
    g_autofree char *text = fuzz_string(input);
    text[strcspn(text, "\n")] = '\0';
    json_auto_t *theirs = json_loads(text, 0, NULL);
    if (!json_is_object(theirs))
        return;
    OWNED(record) *record = record_new();
    err_t err;
    if (json_row_scan(span_of(text), record, &err) < 0) {
        g_assert_cmpint(err.code, ==, ERR_LIMIT);
        return;
    }
    json_auto_t *ours = record_to_json(record);
    g_assert(json_equal(ours, theirs));
}

FUZZ_TARGET(json, NULL)
{
    compare_with_jansson(input);
    read_items("a.json", input);
}

FUZZ_TARGET(tools, NULL)
{
    read_items("a.json", input);
}

/* Plain lines and fastText, and with them the choice of a format by content. */
FUZZ_TARGET(lines, NULL)
{
    read_items("a", input);
}

/* One JSON value that holds all the rows. */
FUZZ_TARGET(json_table, NULL)
{
    read_items("a.json", input);
}

FUZZ_TARGET(ris, NULL)
{
    read_items("a.ris", input);
}

/* Lists and mappings in a cell. Each line is one. */
FUZZ_TARGET(label_cells, NULL)
{
    g_autofree char *text = fuzz_string(input);
    g_autoptr(GString) table = g_string_new(text);
    g_string_replace(table, "\n", "\na\t", 0);
    g_string_prepend(table, "text\tlabel\na\t");
    g_autoptr(GBytes) file = g_bytes_new(table->str, table->len);
    read_items("a.tsv", file);
}

FUZZ_TARGET(folder, NULL)
{
    g_mkdir_with_parents(fuzz_path("texts/class"), 0700);
    size_t size;
    const char *bytes = g_bytes_get_data(input, &size);
    g_file_set_contents_full(fuzz_path("texts/class/a.txt"), size ? bytes : "", (gssize)size,
                             G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    err_t err = {0};
    OWNED(items) *items = items_read(fuzz_path("texts"), NULL, NULL, &err);
    if (items)
        check_items(items);
    else
        fuzz_check_refusal(&err);
}

FUZZ_TARGET(libsvm, NULL)
{
    read_items("a.libsvm", input);
}

FUZZ_TARGET(zip, NULL)
{
    read_items("a.xlsx", input);
}

/* The XML inside a workbook, which the zip's checksums would keep from changing. */
FUZZ_TARGET(xlsx, NULL)
{
    static const char *const members[] = {"xl/sheet.xml", "xl/strings.xml", "xl/styles.xml",
                                          "xl/workbook.xml", "xl/_rels/workbook.xml.rels"};
    g_autoptr(GPtrArray) parts = fuzz_split(input, G_N_ELEMENTS(members));
    zip_t *zip = zip_open(fuzz_path("a.xlsx"), ZIP_CREATE | ZIP_TRUNCATE, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        size_t size;
        const void *bytes = g_bytes_get_data(parts->pdata[i], &size);
        zip_file_add(zip, members[i], zip_source_buffer(zip, bytes, size, 0), 0);
        zip_set_file_compression(zip, i, ZIP_CM_STORE, 0);
    }
    zip_close(zip);
    err_t err = {0};
    OWNED(items) *items = items_read(fuzz_path("a.xlsx"), NULL, NULL, &err);
    if (items)
        check_items(items);
    else
        fuzz_check_refusal(&err);
}

FUZZ_TARGET(npy, NULL)
{
    err_t err = {0};
    OWNED(npy) *array = npy_parse("a.npy", input, &err);
    if (!array)
        fuzz_check_refusal(&err);
    for (size_t i = 0; array && i < array->n_rows * array->n_columns; i++)
        g_assert(isfinite(array->values[i]));
}
