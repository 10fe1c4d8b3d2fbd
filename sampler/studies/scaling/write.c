#include "sampler/studies/scaling/write.h"

#include "sampler/formats/csv_row.h"
#include "sampler/formats/file.h"
#include "sampler/formats/promise.h"
#include "sampler/formats/write/sheet.h"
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

/* The cells of a table, a row at a time. */
typedef struct {
    size_t size;
    bool has_texts, has_ids;
    size_t n;
    const char *cells[2 * BWS_MAX_SIZE + 4];
    char names[2 * BWS_MAX_SIZE][16];
} line_t;

static void start_with_header(line_t *line, const json_t *rows)
{
    const json_t *first = json_array_get(rows, 0);
    *line = (line_t){.size = first ? json_array_size(json_object_get(first, "items")) : 4,
                     .has_texts = json_object_get(first, "texts") != NULL,
                     .has_ids = json_object_get(first, "tuple") != NULL};
    for (; line->n < line->size * (1 + line->has_texts); line->n++) {
        g_snprintf(line->names[line->n], sizeof *line->names, "%s%zu",
                   line->n < line->size ? "Item" : "Text", line->n % line->size + 1);
        line->cells[line->n] = line->names[line->n];
    }
    static const char *const others[] = {"BestItem", "WorstItem", "Annotator", "Tuple"};
    for (size_t i = 0; i < 3u + line->has_ids; i++)
        line->cells[line->n++] = others[i];
}

/* False past the last row. */
static bool fill_line(line_t *line, const json_t *row)
{
    const json_t *items = json_object_get(row, "items"), *texts = json_object_get(row, "texts");
    line->n = 0;
    for (size_t i = 0; i < line->size; i++)
        line->cells[line->n++] = json_string_value(json_array_get(items, i));
    for (size_t i = 0; line->has_texts && i < line->size; i++)
        line->cells[line->n++] = json_string_value(json_array_get(texts ? texts : items, i));
    static const char *const others[] = {"best", "worst", "annotator", "tuple"};
    for (size_t i = 0; i < 3u + line->has_ids; i++)
        line->cells[line->n++] = field(row, others[i]);
    return row != NULL;
}

static void append_table(GString *out, const json_t *rows, char delimiter)
{
    line_t line;
    start_with_header(&line, rows);
    size_t r = 0;
    do
        csv_row_append(out, line.cells, line.n, delimiter);
    while (fill_line(&line, json_array_get(rows, r++)));
}

static int write_workbook(const char *path, const json_t *rows, err_t *err)
{
    OWNED(output) *output = output_open(path, err);
    OWNED(sheet) *sheet = output ? sheet_new(err) : NULL;
    if (!sheet)
        return -1;
    line_t line;
    start_with_header(&line, rows);
    size_t best = line.size * (1 + line.has_texts), r = 0;
    for (size_t i = 0; i < line.n; i++)
        sheet_set_column(sheet, i, i < best && i >= best - line.size, false);
    do {
        sheet_cell_t cells[G_N_ELEMENTS(line.cells)];
        for (size_t i = 0; i < line.n; i++)
            cells[i] = (sheet_cell_t){.text = line.cells[i]};
        if (sheet_add_row(sheet, cells, line.n, err) < 0)
            return -1;
    } while (fill_line(&line, json_array_get(rows, r++)));
    sheet_offer(sheet, &(sheet_choices_t){.column = best, .n_of_row = line.size});
    sheet_offer(sheet, &(sheet_choices_t){.column = best + 1, .n_of_row = line.size});
    return sheet_finish(sheet, output_stream(output), err) < 0 ? -1 : output_commit(output, err);
}

static void append_json(GString *out, const json_t *rows, bool array)
{
    g_string_append(out, array ? "[\n" : "");
    for (size_t r = 0, n = json_array_size(rows); r < n; r++) {
        g_autofree char *line = json_dumps(json_array_get(rows, r), JSON_COMPACT);
        g_string_append(g_string_append(out, line), array && r + 1 < n ? ",\n" : "\n");
    }
    g_string_append(out, array ? "]\n" : "");
}

int tuples_check_path(const char *path, err_t *err)
{
    const char *format = promise_of(path) ? writer_format_of_path(path) : NULL;
    if (!format || span_is_among(span_of(format), "csv tsv xlsx jsonl json"))
        return 0;
    return err_set(
        err, ERR_USAGE,
        "cannot write tuples as %s; the formats are .csv, .tsv, .xlsx, .jsonl, .json and .tuples",
        promise_of(path));
}

int tuples_write(const char *path, const json_t *rows, err_t *err)
{
    if (tuples_check_path(path, err) < 0)
        return -1;
    const char *format = promise_of(path) ? writer_format_of_path(path) : "";
    const json_t *first = json_array_get(rows, 0);
    g_autoptr(GString) out = g_string_new(NULL);
    if (g_str_equal(format, "xlsx"))
        return write_workbook(path, rows, err);
    if (g_str_has_prefix(format, "json")) {
        append_json(out, rows, g_str_equal(format, "json"));
    } else if (*format || json_object_get(first, "best") || json_object_get(first, "tuple")) {
        append_table(out, rows, g_str_equal(format, "tsv") ? '\t' : ',');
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
    if (promise_of(path))
        return write_labeled(path, writer_format_of_path(path), rows, err);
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
