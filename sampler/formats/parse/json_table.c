/* One JSON value that holds all the rows: a list under a key, lists of cells, or a data frame in
 * one of pandas' layouts. A row may be spread over the whole of it, so its text stays in memory. */
#include "sampler/formats/limits.h"
#include "sampler/formats/parse/json_layout.h"
#include "sampler/formats/parse/json_row.h"
#include "sampler/formats/parse/parser.h"

typedef struct {
    GString *text, *row;
    json_layout_t layout;
    bool names_are_first_row;
    const char *index_name; /* NULL where the index only counts the rows */
    json_walk_t rows, index;
    GArray *columns, *column_keys; /* of json_walk_t, and of span_t */
    const char *counted;           /* line breaks are counted up to here */
    size_t line;
} table_t;

/* Stops early at a second value, since the file is then JSON Lines. */
static int load(parser_t *parser, GString *text, span_t *document, err_t *err)
{
    input_t *input = parser->input;
    const char *stop = NULL;
    size_t lines, next_look = 0;
    for (int more = 1; more > 0;) {
        span_append(text, input_window(input));
        input->line += span_count(input_window(input), '\n');
        input->next = input->end;
        if (text->len > FORMAT_MAX_DOCUMENT)
            return err_set(err, ERR_LIMIT,
                           "%s is one JSON value past the limit of %d MiB; save it as JSON Lines",
                           parser->source->name, FORMAT_MAX_DOCUMENT >> 20);
        if ((more = input_more(input, err)) < 0)
            return -1;
        if (more && text->len < next_look)
            continue;
        next_look = 4 * text->len;
        *document = span_trim(span_of_buffer(text));
        stop = json_value_end(document->bytes, span_end(*document), &lines);
        if (stop && stop < span_end(*document))
            break;
    }
    if (stop != span_end(*document))
        *document = span_of("");
    return 0;
}

static json_walk_t walk_index(const json_layout_t *layout)
{
    if (layout->kind == JSON_LIST)
        return json_walk(layout->index.length ? layout->index : span_of(""));
    span_t keyed = layout->kind == JSON_INDEX ? layout->rows : json_walk_first(layout->rows);
    return json_walk(span_starts_with(keyed, "{") ? keyed : span_of(""));
}

static span_t index_value(const json_walk_t *index)
{
    return index->key.length ? index->key : index->value;
}

/* An index of names is the ids, unless a column is. One of other numbers is kept beside them. */
static const char *name_index(const json_layout_t *layout)
{
    const char *name = NULL;
    size_t row = 0;
    for (json_walk_t index = walk_index(layout); json_walk_next(&index); row++) {
        span_t value = index_value(&index);
        if (value.length >= 2 && *value.bytes == '"')
            value = span_between(value.bytes + 1, span_end(value) - 1);
        if (!span_is_number(value))
            return "identifier";
        if (g_ascii_strtoull(value.bytes, NULL, 10) != row)
            name = "index";
    }
    return name;
}

static int rewind_table(parser_t *parser, err_t *err G_GNUC_UNUSED)
{
    table_t *self = parser->state;
    self->rows = json_walk(self->layout.rows);
    self->index = walk_index(&self->layout);
    self->counted = self->text->str;
    self->line = 1;
    if (self->names_are_first_row)
        json_walk_next(&self->rows);
    g_array_set_size(self->columns, 0);
    g_array_set_size(self->column_keys, 0);
    while (self->layout.kind == JSON_COLUMNS && json_walk_next(&self->rows)) {
        json_walk_t cells = json_walk(self->rows.value);
        g_array_append_val(self->columns, cells);
        g_array_append_val(self->column_keys, self->rows.key);
    }
    return 0;
}

static bool is_header(span_t row, const read_options_t *options)
{
    size_t n = 0, known = 0;
    for (json_walk_t cells = json_walk(row); cells.close == ']' && json_walk_next(&cells); n++) {
        if (!span_starts_with(cells.value, "\""))
            return false;
        known += json_layout_is_name(cells.value, options);
    }
    return !options->no_header && known && known >= MIN(n, 2);
}

static void close_table(parser_t *parser)
{
    table_t *self = parser->state;
    g_string_free(self->text, true);
    g_string_free(self->row, true);
    g_array_unref(self->columns);
    g_array_unref(self->column_keys);
    g_free(self);
}

static int open_table(parser_t *parser, err_t *err)
{
    table_t *self = parser->state = g_new0(table_t, 1);
    self->text = g_string_new("");
    self->row = g_string_new("");
    self->columns = g_array_new(false, false, sizeof(json_walk_t));
    self->column_keys = g_array_new(false, false, sizeof(span_t));
    json_layout_t *layout = &self->layout;
    span_t document = span_of("");
    if (load(parser, self->text, &document, err) < 0)
        return -1;
    if (document.length && json_layout_find(document, parser->options, layout, err) < 0)
        return err_prefix(err, "%s", parser->source->name);
    if (layout->kind == JSON_ONE_ROW)
        return err_set(err, ERR_NOT_FOUND, "%s holds no table", parser->source->name);
    self->names_are_first_row = layout->kind == JSON_LIST && !layout->names.length &&
                                is_header(json_walk_first(layout->rows), parser->options);
    if (self->names_are_first_row)
        layout->names = json_walk_first(layout->rows);
    self->index_name = name_index(layout);
    static const char *const names[] = {
        [JSON_LIST] = "a list", [JSON_INDEX] = "by index", [JSON_COLUMNS] = "by column"};
    parser->layout = g_strdup(names[layout->kind]);
    g_autofree char *key = layout->key.length ? json_walk_text(layout->key) : NULL;
    if (key)
        notes_add(parser->notes, parser->source->name, 0,
                  "reading the list under \"%.60s\"; --key names another", key);
    return rewind_table(parser, err);
}

/* Worth loading: a list of lists, or an object that is alone in `head` and is not plainly a row. */
static bool recognizes(span_t head, const parser_t *parser)
{
    head = span_trim(head);
    if (span_starts_with(head, "["))
        return span_starts_with(json_walk_first(head), "[");
    size_t lines;
    const char *stop = json_value_end(head.bytes, span_end(head), &lines);
    return span_starts_with(head, "{") && (!stop || stop == span_end(head)) &&
           !json_layout_is_row(head, parser->options);
}

static void append_member(GString *row, span_t key, span_t value)
{
    g_string_append_c(row, row->len ? ',' : '{');
    span_append(row, key);
    g_string_append_c(row, ':');
    span_append(row, value);
}

/* Each of these two gives a row's members, and where it is; NULL at the end. */
static const char *gather_columns(table_t *self, bool *broken)
{
    json_walk_t *columns = (json_walk_t *)self->columns->data;
    bool found = false;
    for (size_t i = 0; i < self->columns->len; i++) {
        found = json_walk_next(&columns[i]);
        *broken |= columns[i].broken || !span_equal(columns[i].key, columns[0].key);
        if (found)
            append_member(self->row, g_array_index(self->column_keys, span_t, i), columns[i].value);
    }
    return found ? columns[0].value.bytes : NULL;
}

static const char *gather_row(table_t *self, bool *broken)
{
    if (!json_walk_next(&self->rows))
        return NULL;
    json_walk_t cells = json_walk(self->rows.value);
    json_walk_t names = json_walk(self->layout.names.length ? self->layout.names : span_of(""));
    if (!cells.close)
        append_member(self->row, span_of("\"text\""), self->rows.value);
    for (size_t i = 1; json_walk_next(&cells); i++) {
        char number[32];
        g_snprintf(number, sizeof number, "\"%zu\"", i);
        bool named = json_walk_next(&names) && span_starts_with(names.value, "\"");
        append_member(self->row,
                      cells.key.length ? cells.key
                      : named          ? names.value
                                       : span_of(number),
                      cells.value);
    }
    *broken |= cells.broken;
    return self->rows.value.bytes;
}

static int next(parser_t *parser, record_t *record, err_t *err)
{
    table_t *self = parser->state;
    GString *row = g_string_truncate(self->row, 0);
    bool broken = false;
    const char *place = self->layout.kind == JSON_COLUMNS ? gather_columns(self, &broken)
                                                          : gather_row(self, &broken);
    if (place) {
        self->line += span_count(span_between(self->counted, place), '\n');
        self->counted = place;
    }
    if (broken || self->rows.broken)
        return input_error(parser->input, self->line, err,
                           "not valid JSON, or its columns do not list the same rows");
    if (!place)
        return 0;
    if (self->index_name && json_walk_next(&self->index)) {
        g_autofree char *key = g_strconcat("\"", self->index_name, "\"", NULL);
        append_member(row, span_of(key), index_value(&self->index));
    }
    g_string_append(row, row->len ? "}" : "{}");
    record->line = self->line;
    if (row->len > FORMAT_MAX_LINE)
        err_set(err, ERR_LIMIT, "this row is longer than the limit of %d MiB",
                FORMAT_MAX_LINE >> 20);
    else if (json_row_scan(span_of_buffer(row), record, err) == 0)
        return 1;
    return input_locate(parser->source->name, self->line, err);
}

const format_t format_json_table = {
    .name = "json",
    .recognizes = recognizes,
    .open = open_table,
    .next = next,
    .rewind = rewind_table,
    .close = close_table,
    .json = true,
};
