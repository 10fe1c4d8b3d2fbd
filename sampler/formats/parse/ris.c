#include "sampler/formats/parse/ris.h"

#include "sampler/formats/json_text.h"
#include "sampler/formats/limits.h"
#include "sampler/formats/parse/json_row.h"
#include "sampler/formats/parse/parser.h"

/* Any other tag is its own key. `spare` counts where the tag is absent. */
static const struct {
    const char *key, *tag, *spare;
    bool list;
} keys[] = {
    {"id", "ID"},
    {"type", "TY"},
    {"title", "TI", "T1"},
    {"abstract", "AB", "N2"},
    {"authors", "AU", "A1", true},
    {"year", "PY"},
    {"journal", "JO"},
    {"doi", "DO"},
    {"url", "UR"},
    {"keywords", "KW", NULL, true},
    {"notes", "N1", NULL, true},
};

typedef struct {
    json_t *tags; /* of the record that is open: an array of values for each */
    size_t line, size;
    char tag[3]; /* whose value is still growing */
    GString *value, *row;
    bool noted_outside;
} ris_t;

static bool is_tag(span_t text)
{
    return text.length >= 2 && g_ascii_isupper(text.bytes[0]) &&
           (g_ascii_isupper(text.bytes[1]) || g_ascii_isdigit(text.bytes[1]));
}

span_t ris_tag(span_t key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (span_equal(key, span_of(keys[i].key)))
            return span_of(keys[i].tag);
    return key.length == 2 && is_tag(key) && !span_is_among(key, "TY ER ID TI AB") ? key
                                                                                   : span_of("");
}

/* Whether the line is "XX  - value". */
static bool split(span_t line, span_t *value)
{
    if (!is_tag(line) || line.length < 4)
        return false;
    span_t rest = span_between(line.bytes + 2, span_end(line));
    bool lone = span_starts_with(line, "TY -") || span_equal(line, span_of("ER -"));
    size_t mark = span_starts_with(rest, "  -") ? 3 : lone || span_starts_with(rest, " - ") ? 2 : 0;
    *value = span_trim(span_between(rest.bytes + mark, span_end(rest)));
    return mark != 0;
}

static bool recognizes(span_t head, const parser_t *parser G_GNUC_UNUSED)
{
    span_t value;
    for (size_t n = 0; head.length && n < 20; n++) {
        span_t line = span_next_line(&head);
        if (span_starts_with(line, "TY") && split(line, &value))
            return memmem(head.bytes, head.length, "ER  -", 5) != NULL;
    }
    return false;
}

static void end_value(ris_t *self)
{
    if (self->value->len && !json_object_get(self->tags, self->tag))
        json_object_set_new(self->tags, self->tag, json_array());
    if (self->value->len)
        json_array_append_new(json_object_get(self->tags, self->tag),
                              json_string(self->value->str));
    g_string_truncate(self->value, 0);
}

/* Moves our keywords, and the notes in which ASReview keeps its decisions, to the label. */
static json_t *take_label(json_t *values, json_t *label)
{
    json_t *others = json_array(), *value;
    size_t i;
    json_array_foreach (values, i, value) {
        const char *text = json_string_value(value), *decision = strstr(text, "ASReview_");
        if (g_str_has_prefix(text, RIS_LABEL))
            json_array_append_new(label, json_string(text + strlen(RIS_LABEL)));
        else if (!decision || strlen(text) > 40)
            json_array_append(others, value);
        else if (strstr(decision, "relevant"))
            json_array_append_new(
                label, json_string(strstr(decision, "irrelevant") ? "irrelevant" : "relevant"));
    }
    return others;
}

static json_t *joined(const json_t *values)
{
    g_autoptr(GString) text = g_string_new("");
    for (size_t i = 0; i < json_array_size(values); i++)
        g_string_append(g_string_append(text, i ? " " : ""),
                        json_string_value(json_array_get(values, i)));
    return json_string(text->str);
}

static json_t *one_or_all(json_t *values)
{
    return json_incref(json_array_size(values) == 1 ? json_array_get(values, 0) : values);
}

static json_t *row_of(json_t *tags, bool text_is_named)
{
    json_t *row = json_object();
    json_auto_t *label = json_array(), *parts = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const char *tag =
            keys[i].spare && !json_object_get(tags, keys[i].tag) ? keys[i].spare : keys[i].tag;
        json_t *given = json_object_get(tags, tag);
        json_auto_t *values = keys[i].list ? take_label(given, label) : json_incref(given);
        bool is_text = span_is_among(span_of(keys[i].key), "title abstract");
        if (is_text && values)
            json_array_extend(parts, values);
        if (json_array_size(values))
            json_object_set_new(row, keys[i].key,
                                is_text        ? joined(values)
                                : keys[i].list ? json_incref(values)
                                               : one_or_all(values));
        json_object_del(tags, tag);
    }
    const char *tag;
    json_t *values;
    json_object_foreach (tags, tag, values)
        json_object_set_new(row, tag, one_or_all(values));
    /* The title stays, so that the text can be taken apart again on the way out. */
    if (!text_is_named) {
        json_object_del(row, "abstract");
        json_object_set_new(row, "text", joined(parts));
    }
    json_object_set_new(row, "label", json_array_size(label) ? one_or_all(label) : json_null());
    return row;
}

static int end_record(parser_t *parser, record_t *record, err_t *err)
{
    ris_t *self = parser->state;
    end_value(self);
    json_auto_t *tags = g_steal_pointer(&self->tags);
    const char *named = parser->options->text;
    json_auto_t *row = row_of(tags, named && !g_str_equal(named, "text"));
    json_text_append(g_string_truncate(self->row, 0), row);
    record->line = self->line;
    if (json_row_scan(span_of_buffer(self->row), record, err) < 0)
        return input_locate(parser->source->name, record->line, err);
    return 1;
}

static void add_line(ris_t *self, span_t line)
{
    span_t value;
    bool tagged = split(line, &value);
    /* EndNote gives each keyword a line, and only the first a tag. */
    if (tagged || g_str_equal(self->tag, "KW"))
        end_value(self);
    if (tagged)
        memcpy(self->tag, line.bytes, 2);
    span_append(g_string_append(self->value, self->value->len ? " " : ""), tagged ? value : line);
    self->size += line.length;
}

static int next(parser_t *parser, record_t *record, err_t *err)
{
    ris_t *self = parser->state;
    span_t line, value;
    size_t number;
    int found;
    while ((found = input_line(parser->input, &line, &number, err)) > 0) {
        bool tagged = split(line, &value), starts = tagged && span_starts_with(line, "TY");
        bool ends = self->tags && (starts || (tagged && span_starts_with(line, "ER")));
        int ended = ends ? end_record(parser, record, err) : 0;
        if (!self->tags && tagged && !span_starts_with(line, "ER")) {
            self->tags = json_object();
            self->line = number;
            self->size = 0;
        }
        if (self->tags)
            add_line(self, line);
        else if (!tagged && !self->noted_outside &&
                 line.length > 10) { /* some number the records */
            notes_add(parser->notes, parser->source->name, number,
                      "lines outside a record are left out");
            self->noted_outside = true;
        }
        if (ended)
            return ended;
        if (self->size > FORMAT_MAX_LINE) {
            err_set(err, ERR_LIMIT, "this record is longer than the limit of %d MiB",
                    FORMAT_MAX_LINE >> 20);
            return input_locate(parser->source->name, self->line, err);
        }
    }
    return found == 0 && self->tags ? end_record(parser, record, err) : found;
}

static int open_ris(parser_t *parser, err_t *err G_GNUC_UNUSED)
{
    ris_t *self = parser->state = g_new0(ris_t, 1);
    self->value = g_string_new("");
    self->row = g_string_new("");
    return 0;
}

static void close_ris(parser_t *parser)
{
    ris_t *self = parser->state;
    json_decref(self->tags);
    g_string_free(self->value, true);
    g_string_free(self->row, true);
    g_free(self);
}

const format_t format_ris = {
    .name = "ris",
    .extensions = " .ris ",
    .recognizes = recognizes,
    .open = open_ris,
    .next = next,
    .close = close_ris,
};
