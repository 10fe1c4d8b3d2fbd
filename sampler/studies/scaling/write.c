#include "sampler/studies/scaling/write.h"

#include "sampler/formats/csv_row.h"
#include "sampler/formats/file.h"
#include "sampler/formats/write/writer.h"

#include <unistd.h>

json_t *study_tuple_row(const study_t *study, const uint32_t *items, size_t size)
{
    json_t *names = json_array();
    json_auto_t *texts = json_array();
    bool has_texts = false;
    for (size_t i = 0; i < size; i++) {
        json_array_append_new(names, json_string(strings_get(study->items, items[i])));
        json_array_append_new(texts, json_string(study_text(study, items[i])));
        has_texts |= study->texts->pdata[items[i]] != NULL;
    }
    return json_pack("{s:o, s:O*}", "items", names, "texts", has_texts ? texts : NULL);
}

static json_t *judgment_row(const study_t *study, size_t number)
{
    const bws_judgment_t *judgment = &study_judgments(study).all[number];
    json_t *row = study_tuple_row(study, judgment->items, judgment->size);
    json_t *names = json_object_get(row, "items");
    json_object_set(row, "best", json_array_get(names, judgment->best));
    json_object_set(row, "worst", json_array_get(names, judgment->worst));
    json_object_set_new(row, "annotator",
                        json_string(strings_get(study->annotators, judgment->annotator)));
    if (strings_length(study->tuple_ids, number))
        json_object_set_new(row, "tuple", json_string(strings_get(study->tuple_ids, number)));
    return row;
}

json_t *study_judgment_rows(const study_t *study)
{
    json_t *rows = json_array();
    for (size_t j = 0; j < study->judgments->len; j++)
        json_array_append_new(rows, judgment_row(study, j));
    return rows;
}

static const char *field(const json_t *row, const char *key)
{
    const char *value = json_string_value(json_object_get(row, key));
    return value ? value : "";
}

static const char *table_format(const char *path)
{
    const char *format = writer_format_of_path(path);
    return format && g_strv_contains((const char *[]){"jsonl", "csv", "tsv", NULL}, format) ? format
                                                                                            : NULL;
}

/* That layout has no quoting, so some names do not fit in it. */
static int append_bare(GString *out, const char *path, const char *name, char end, err_t *err)
{
    bool to_terminal = !strcmp(path, "-") && isatty(STDOUT_FILENO);
    for (const char *c = name; *c; c = g_utf8_next_char(c))
        if (strchr("\t\r\n", *c) || (to_terminal && g_unichar_iscntrl(g_utf8_get_char(c))))
            return err_set(err, ERR_INPUT,
                           "\"%.100s\" holds a tab, line break or control character; write to a "
                           ".csv or .jsonl file",
                           name);
    g_string_append_c(g_string_append(out, name), end);
    return 0;
}

static void append_header(GString *out, size_t size, bool has_texts, bool has_ids, char delimiter)
{
    for (size_t i = 1; i <= size; i++)
        g_string_append_printf(out, "Item%zu%c", i, delimiter);
    for (size_t i = 1; has_texts && i <= size; i++)
        g_string_append_printf(out, "Text%zu%c", i, delimiter);
    csv_row_append(out, (const char *[]){"BestItem", "WorstItem", "Annotator", "Tuple"},
                   has_ids ? 4 : 3, delimiter);
}

static void append_sheet(GString *out, const json_t *rows, char delimiter)
{
    const json_t *first = json_array_get(rows, 0);
    size_t size = first ? json_array_size(json_object_get(first, "items")) : 4;
    bool has_texts = json_object_get(first, "texts") != NULL;
    bool has_ids = json_object_get(first, "tuple") != NULL;
    append_header(out, size, has_texts, has_ids, delimiter);
    for (size_t r = 0; r < json_array_size(rows); r++) {
        const json_t *row = json_array_get(rows, r), *items = json_object_get(row, "items");
        const json_t *texts = json_object_get(row, "texts");
        const char *cells[2 * BWS_MAX_SIZE + 4];
        size_t n = 0;
        for (size_t i = 0; i < size; i++)
            cells[n++] = json_string_value(json_array_get(items, i));
        for (size_t i = 0; has_texts && i < size; i++)
            cells[n++] = json_string_value(json_array_get(texts ? texts : items, i));
        cells[n++] = field(row, "best");
        cells[n++] = field(row, "worst");
        cells[n++] = field(row, "annotator");
        if (has_ids)
            cells[n++] = field(row, "tuple");
        csv_row_append(out, cells, n, delimiter);
    }
}

int tuples_write(const char *path, const json_t *rows, err_t *err)
{
    const char *format = table_format(path);
    const json_t *first = json_array_get(rows, 0);
    g_autoptr(GString) out = g_string_new(NULL);
    if (!g_strcmp0(format, "jsonl")) {
        for (size_t r = 0; r < json_array_size(rows); r++) {
            g_autofree char *line = json_dumps(json_array_get(rows, r), JSON_COMPACT);
            g_string_append_c(g_string_append(out, line), '\n');
        }
    } else if (format || json_object_get(first, "best") || json_object_get(first, "tuple")) {
        append_sheet(out, rows, g_strcmp0(format, "tsv") ? ',' : '\t');
    } else {
        for (size_t r = 0; r < json_array_size(rows); r++) {
            const json_t *items = json_object_get(json_array_get(rows, r), "items");
            for (size_t i = 0, n = json_array_size(items); i < n; i++)
                if (append_bare(out, path, json_string_value(json_array_get(items, i)),
                                i + 1 < n ? '\t' : '\n', err))
                    return -1;
        }
    }
    return file_write(path, out->str, out->len, err);
}

static double score_of(const json_t *row)
{
    return json_number_value(json_object_get(row, "score"));
}

static int write_labeled(const char *path, const char *format, const json_t *rows, err_t *err)
{
    OWNED(output) *output = output_open(path, err);
    write_options_t options = {.format = format, .scores = true};
    OWNED(writer) *writer = output ? writer_open(output_stream(output), &options, err) : NULL;
    if (!writer)
        return -1;
    for (size_t r = 0; r < json_array_size(rows); r++) {
        const json_t *row = json_array_get(rows, r);
        char label[G_ASCII_DTOSTR_BUF_SIZE];
        item_t item = {.id = field(row, "item"),
                       .text = field(row, json_object_get(row, "text") ? "text" : "item"),
                       .label = g_ascii_formatd(label, sizeof label, "%.3f", score_of(row))};
        if (writer_add(writer, &item, err))
            return -1;
    }
    return writer_finish(writer, err) ? -1 : output_commit(output, err);
}

int scores_write(const char *path, const json_t *rows, err_t *err)
{
    if (table_format(path))
        return write_labeled(path, table_format(path), rows, err);
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t r = 0; r < json_array_size(rows); r++) {
        const json_t *row = json_array_get(rows, r);
        char score[G_ASCII_DTOSTR_BUF_SIZE];
        if (append_bare(out, path, field(row, "item"), '\t', err))
            return -1;
        g_string_append(out, g_ascii_formatd(score, sizeof score, "%.3f", score_of(row)));
        g_string_append_c(out, '\n');
    }
    return file_write(path, out->str, out->len, err);
}
