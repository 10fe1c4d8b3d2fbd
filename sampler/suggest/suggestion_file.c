#include "sampler/suggest/suggestion_file.h"

#include "proto/params.h"
#include "sampler/formats/label.h"
#include "sampler/formats/read/ids.h"
#include "sampler/formats/read/label_cells.h"
#include "sampler/suggest/suggestion_columns.h"
#include "sampler/suggest/tool_suggestions.h"

#include <xxhash.h>

struct suggestion_file {
    records_t *records;
    const char *question; /* that --label names, in a tool's export */
    suggestion_columns_t *columns;
    strings_t *notes;
};

typedef struct {
    suggestion_file_t *file;
    label_cells_t *cells;
    seen_t *texts, *values; /* occurrences of each text; a hash of each id's suggestion */
    char *question;         /* the first that a tool's export has answered */
    suggestion_fn *take;
    void *context;
} pass_t;

static bool is_blank(const json_t *value)
{
    return !value || json_is_null(value) ||
           (json_is_string(value) && span_is_blank(span_of(json_string_value(value))));
}

/* What spreadsheets and pandas write for a number that they lack. */
static bool is_missing(const json_t *value)
{
    g_auto(GStrv) markers = g_strsplit(READ_MISSING, ",", -1);
    return is_blank(value) ||
           (json_is_string(value) &&
            g_strv_contains((const char *const *)markers, json_string_value(value)));
}

/* Reads a row. `*row` is the whole, and `*columns` the same or what a tool's export has of the
 * item itself. Returns 1, 0 at the end, or -1. */
static int next_row(records_t *records, json_t **row, json_t **columns, err_t *err)
{
    int found = parser_next(records->parser, records->record, err);
    if (found <= 0)
        return found;
    *row = record_to_json(records->record);
    if (!records->tool) {
        *columns = json_incref(*row);
        return 1;
    }
    json_auto_t *copy = json_deep_copy(*row), *rows = json_array();
    records->tool->flatten(copy, &(flat_t){.rows = rows});
    *columns = json_incref(json_object_get(json_array_get(rows, 0), "columns"));
    return 1;
}

static json_t *read_shape(records_t *records, err_t *err)
{
    json_auto_t *shape = json_object();
    for (int n = 0, found = 1; n < RECORDS_SAMPLE && found > 0; n++) {
        json_auto_t *row = NULL, *columns = NULL;
        if ((found = next_row(records, &row, &columns, err)) < 0)
            return NULL;
        const char *name;
        json_t *value;
        json_object_foreach (columns, name, value)
            if (is_missing(json_object_get(shape, name)))
                json_object_set(shape, name, value);
    }
    return g_steal_pointer(&shape);
}

suggestion_file_t *suggestion_file_open(const char *path, const read_options_t *options,
                                        const strings_t *classes, strings_t *notes, err_t *err)
{
    OWNED(suggestion_file) *self = g_new(suggestion_file_t, 1);
    *self = (suggestion_file_t){.records = records_new(path, NULL, err), .notes = notes};
    if (!self->records || records_start(self->records, options, err) < 0)
        return NULL;
    json_auto_t *shape = read_shape(self->records, err);
    if (!shape)
        return NULL;
    read_options_t of_columns = *options;
    if (self->records->tool)
        self->question = g_steal_pointer(&of_columns.label);
    if (json_object_size(shape) == 0)
        err_set(err, ERR_INPUT, "there is no row");
    else if ((self->columns = suggestion_columns_new(shape, &of_columns, classes, err)))
        return g_steal_pointer(&self);
    err_prefix(err, "%s", self->records->source->name);
    return NULL;
}

void suggestion_file_destroy(suggestion_file_t **self_p)
{
    g_autofree suggestion_file_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    records_destroy(&self->records);
    suggestion_columns_destroy(&self->columns);
}

static json_t *cell(const json_t *columns, const char *name)
{
    json_t *value = name ? json_object_get(columns, name) : NULL;
    return is_blank(value) ? NULL : value;
}

/* Without an id, the one that an import makes of the text. NULL for a row with neither. */
static json_t *id_of(const pass_t *self, const json_t *columns)
{
    const records_t *records = self->file->records;
    const json_t *id = cell(columns, self->file->columns->id);
    const char *text = json_string_value(cell(columns, self->file->columns->text));
    if (json_is_string(id))
        return json_copy((json_t *)id);
    if (id && !records->tool) {
        span_t written = record_find(records->record, span_of(self->file->columns->id))->value;
        return json_stringn(written.bytes, written.length);
    }
    if (id) {
        g_autofree char *written = json_dumps(id, JSON_ENCODE_ANY);
        return json_string(written);
    }
    if (!text)
        return NULL;
    OWNED(strings) *ids = strings_new();
    ids_make_one(self->texts, span_of(text), ids);
    return json_string(strings_get(ids, 0));
}

static int set_number(json_t *object, const char *key, const json_t *value, const char *column,
                      err_t *err)
{
    double number = 0;
    bool is_number = value && cell_number(value, &number);
    if (!is_number && is_missing(value))
        return 0;
    if (!is_number || number < 0 || number > 1)
        return err_set(err, ERR_INPUT, "'%.100s' is no probability from 0 to 1", column);
    return json_object_set_new(object, key, json_real(number));
}

static int read_probabilities(const pass_t *self, const json_t *row, json_t *out, err_t *err)
{
    const suggestion_columns_t *columns = self->file->columns;
    const char *name;
    json_t *value;
    json_object_foreach (columns->by_class, name, value)
        if (set_number(out, json_string_value(value), cell(row, name), name, err) < 0)
            return -1;
    if (!cell(row, columns->probabilities))
        return 0;
    json_auto_t *mapping = label_cells_parse(
        self->cells, record_find(self->file->records->record, span_of(columns->probabilities)));
    if (!json_is_object(mapping))
        return err_set(err, ERR_INPUT, "'%.100s' must name each class, as in {\"spam\": 0.9}",
                       columns->probabilities);
    json_object_foreach (mapping, name, value)
        if (set_number(out, name, cell(mapping, name), name, err) < 0)
            return -1;
    return 0;
}

/* Whether the id came before with another suggestion. */
static bool contradicts(const pass_t *self, const json_t *suggestion)
{
    const char *id = params_string(suggestion, "id");
    g_autofree char *whole = json_dumps(suggestion, JSON_COMPACT);
    uint32_t *slot = seen_slot(self->values, XXH3_64bits(id, strlen(id))), before = *slot;
    *slot = (uint32_t)XXH3_64bits(whole, strlen(whole)) | 1;
    return before && before != *slot;
}

static int locate(const pass_t *self, err_t *err)
{
    const records_t *records = self->file->records;
    return input_locate(records->source->name, records->record->line, err);
}

/* Takes both objects' references. Returns 1, 0 where there is nothing to suggest, or -1. */
static int offer(const pass_t *self, const char *model, json_t *given, const char *label,
                 json_t *chances, err_t *err)
{
    json_auto_t *suggestion = given, *probabilities = chances;
    if (*label)
        json_object_set_new(suggestion, "label", label_to_json(label));
    if (json_object_size(probabilities))
        json_object_set(suggestion, "probabilities", probabilities);
    else if (!*label)
        return 0;
    if (!json_object_get(suggestion, "id"))
        err_set(err, ERR_INPUT, "the row has no id");
    else if (!self->file->records->tool && contradicts(self, suggestion))
        err_set(err, ERR_INPUT, "the id '%.100s' came before with another suggestion",
                params_string(suggestion, "id"));
    else
        return self->take(self->context, model, suggestion, err) < 0 ? -1 : 1;
    return locate(self, err);
}

static int read_plain_row(const pass_t *self, const json_t *row, json_t *id, err_t *err)
{
    const suggestion_columns_t *columns = self->file->columns;
    const record_t *record = self->file->records->record;
    json_auto_t *suggestion = json_pack("{s:O*}", "id", id), *probabilities = json_object();
    const field_t *field = columns->label ? record_find(record, span_of(columns->label)) : NULL;
    const char *label = label_cells_read(self->cells, field, false, err);
    if (!label || read_probabilities(self, row, probabilities, err) < 0 ||
        set_number(suggestion, "confidence", cell(row, columns->confidence), columns->confidence,
                   err) < 0)
        return locate(self, err);
    return offer(self, "", g_steal_pointer(&suggestion), label, g_steal_pointer(&probabilities),
                 err);
}

static bool is_probability(const json_t *score)
{
    return json_is_number(score) && json_number_value(score) >= 0 && json_number_value(score) <= 1;
}

static int read_tools_suggestion(const pass_t *self, const json_t *found, json_t *id, err_t *err)
{
    json_t *value = json_object_get(found, "value"), *score = json_object_get(found, "score");
    g_autofree char *written = json_is_string(value) ? g_strdup(json_string_value(value))
                                                     : json_dumps(value, JSON_ENCODE_ANY);
    field_t field = {.name = span_of(self->question),
                     .value = span_of(written),
                     .kind = json_is_string(value)                           ? FIELD_STRING
                             : json_is_array(value) || json_is_object(value) ? FIELD_NESTED
                                                                             : FIELD_LITERAL};
    const char *label = label_cells_read(self->cells, &field, false, err);
    if (!label)
        return locate(self, err);
    if (json_is_number(score) && !is_probability(score))
        notes_add(self->file->notes, self->file->records->source->name, 0,
                  "scores that are not from 0 to 1 are left out");
    json_t *probabilities = json_object();
    for (size_t k = 0; k < json_array_size(score); k++)
        if (is_probability(json_array_get(score, k)))
            json_object_set(probabilities, json_string_value(json_array_get(value, k)),
                            json_array_get(score, k));
    json_t *suggestion =
        json_pack("{s:O*, s:O*}", "id", id, "confidence", is_probability(score) ? score : NULL);
    return offer(self, params_string(found, "model"), suggestion, label, probabilities, err);
}

static int read_tools_row(pass_t *self, json_t *row, json_t *id, err_t *err)
{
    json_auto_t *all = tool_suggestions(self->file->records->tool, row);
    int n = 0;
    for (size_t i = 0; i < json_array_size(all); i++) {
        const char *question = params_string(json_array_get(all, i), "question");
        if (self->file->question && !g_str_equal(question, self->file->question))
            continue;
        self->question = self->question ? self->question : g_strdup(question);
        if (!g_str_equal(question, self->question)) {
            err_set(err, ERR_INPUT,
                    "both '%.100s' and '%.100s' have suggestions: choose with --label",
                    self->question, question);
            return locate(self, err);
        }
        int taken = read_tools_suggestion(self, json_array_get(all, i), id, err);
        if (taken < 0)
            return -1;
        n += taken;
    }
    return n;
}

static int64_t read_rows(pass_t *self, err_t *err)
{
    records_t *records = self->file->records;
    for (int64_t n_bare = 0;;) {
        json_auto_t *row = NULL, *columns = NULL;
        int found = next_row(records, &row, &columns, err);
        if (found <= 0)
            return found < 0 ? -1 : n_bare;
        self->cells->line = records->record->line;
        json_auto_t *id = id_of(self, columns);
        found =
            records->tool ? read_tools_row(self, row, id, err) : read_plain_row(self, row, id, err);
        if (found < 0)
            return -1;
        n_bare += found == 0;
    }
}

int64_t suggestion_file_read(suggestion_file_t *self, suggestion_fn *take, void *context,
                             err_t *err)
{
    if (records_restart(self->records, err) < 0)
        return -1;
    OWNED(label_cells) *cells = label_cells_new(
        self->records->parser, &(label_habits_t){.empty_is_none = true}, self->notes);
    OWNED(seen) *texts = seen_new();
    OWNED(seen) *values = seen_new();
    pass_t pass = {.file = self,
                   .cells = cells,
                   .texts = texts,
                   .values = values,
                   .take = take,
                   .context = context};
    int64_t n_bare = read_rows(&pass, err);
    g_free(pass.question);
    return n_bare;
}
