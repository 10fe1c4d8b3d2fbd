#include "sampler/formats/read/label_cells.h"

#include "sampler/formats/label.h"
#include "sampler/formats/read/label_value.h"
#include "sampler/formats/read/literal.h"
#include "sampler/formats/read/profile.h"

enum {
    MAX_KNOWN = 4096,
    MAX_KNOWN_LENGTH = 250,
};

typedef enum {
    NOTE_MISSING,
    NOTE_COMMA,
    NOTE_POSITION,
    NOTE_SOFT,
    NOTE_REPEATED,
    NOTE_SPANS,
    NOTE_NONE,
    NOTE_BINARY,
    NOTE_REFUSAL,
} note_t;

/* Each follows the label that brought it up, if any. */
static const char *const sentences[] = {
    [NOTE_MISSING] = "is taken as no label; --missing '' makes it a class",
    [NOTE_COMMA] =
        "is taken as a number with a decimal comma; for several labels, add --label-separator ,",
    [NOTE_POSITION] = "the lists have a number for each class, so the classes are their positions: "
                      "0, 1 and so on",
    [NOTE_SOFT] = "some classes have fractions; the likeliest is taken, or all from 0.5 up if they "
                  "do not add up to 1",
    [NOTE_REPEATED] = "a list names a class twice; if the lists are annotators' votes, name their "
                      "column with --votes",
    [NOTE_SPANS] =
        "marked spans are left out, since a label is of a whole text; --label names another column",
    [NOTE_NONE] = "an empty list is taken as the answer that no class applies; --empty unlabeled "
                  "takes it as no label",
    [NOTE_BINARY] = "is the class of the items for which the file's one class was rejected",
    [NOTE_REFUSAL] =
        "is rejected, which among several classes does not say what the item is, so it is no label",
};

label_cells_t *label_cells_new(const parser_t *parser, const label_habits_t *habits,
                               strings_t *notes)
{
    label_cells_t *self = g_new(label_cells_t, 1);
    const char *missing = parser->options->missing, *separator = parser->options->label_separator;
    *self = (label_cells_t){
        .parser = parser, .habits = habits ? *habits : (label_habits_t){0}, .notes = notes};
    self->known = habits ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free) : NULL;
    self->separator =
        separator && *separator && g_utf8_validate(separator, -1, NULL) ? separator : NULL;
    self->watch = label_watch_new(parser->source->name, notes);
    self->missing = g_strsplit(missing ? missing : READ_MISSING, ",", -1);
    self->label = g_string_new("");
    return self;
}

void label_cells_destroy(label_cells_t **self_p)
{
    label_cells_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_clear_pointer(&self->known, g_hash_table_unref);
    g_strfreev(self->missing);
    g_string_free(self->label, true);
    label_watch_destroy(&self->watch);
    g_free(self);
}

static void note_once(label_cells_t *self, note_t note, const char *label)
{
    if (self->noted & 1u << note)
        return;
    self->noted |= 1u << note;
    g_autofree char *shown = label ? g_strdup_printf("\"%.80s\" ", label) : g_strdup("");
    notes_add(self->notes, self->parser->source->name, self->line, "%s%s", shown, sentences[note]);
}

/* The comma's offset in a number such as "-0,25", or 0. */
static size_t comma_in_number(span_t cell)
{
    const char *comma = memchr(cell.bytes, ',', cell.length);
    if (!comma || memchr(cell.bytes, '.', cell.length) || comma + 1 == span_end(cell) ||
        !g_ascii_isdigit(comma[1]) || !span_is_number(span_between(comma + 1, span_end(cell))) ||
        !span_is_number(span_between(cell.bytes, comma)))
        return 0;
    return (size_t)(comma - cell.bytes);
}

/* "1,234" may be a thousand or a fraction; "0,5" settles it. */
static bool shows_decimal_comma(span_t cell, size_t comma)
{
    size_t sign = !g_ascii_isdigit(*cell.bytes);
    bool may_group_thousands =
        cell.length == comma + 4 && comma - sign <= 3 && cell.bytes[sign] != '0';
    return !may_group_thousands;
}

/* The length of "12" in "12.0", which is how pandas writes a column of classes that has blanks. */
static size_t without_zero_fraction(const char *label)
{
    const char *digits = label + (*label == '-'), *point = digits + strspn(digits, "0123456789");
    bool whole = point > digits && *point == '.' && point[1] && !point[1 + strspn(point + 1, "0")];
    return whole ? (size_t)(point - label) : strlen(label);
}

bool label_cell_is_plain(const char *label)
{
    g_autofree char *listed = g_strconcat(",", label, ",", NULL);
    json_auto_t *literal = literal_parse(label);
    return !label_has_several(label) && *label != '[' && !literal &&
           !g_str_has_prefix(label, "\u2212") && !label[without_zero_fraction(label)] &&
           !comma_in_number(span_of(label)) && !strstr("," READ_MISSING ",", listed);
}

static bool is_missing(const label_cells_t *self, const char *cell)
{
    return g_strv_contains((const char *const *)self->missing, cell);
}

/* A cell has no type, so a number in it may be typed in many ways. */
static void tidy_cell(label_cells_t *self)
{
    GString *label = self->label;
    if (label->len && is_missing(self, label->str)) {
        note_once(self, NOTE_MISSING, label->str);
        g_string_truncate(label, 0);
    }
    const char *minus = "\u2212";
    if (g_str_has_prefix(label->str, minus) && g_ascii_isdigit(label->str[strlen(minus)]))
        g_string_replace(label, minus, "-", 1);
    span_t cell = span_of_buffer(label);
    size_t comma = comma_in_number(cell);
    bool shown = comma && shows_decimal_comma(cell, comma);
    self->tally.decimal_comma |= shown;
    if (g_ascii_isdigit(*label->str) && strspn(label->str, "0123456789,") == label->len)
        self->tally.comma_lists |= span_count(cell, ',') > 1;
    if (comma && !self->habits.comma_lists &&
        (self->habits.decimal_comma || self->parser->decimal_comma || shown)) {
        if (!self->parser->decimal_comma || (*label->str != '0' && *label->str != '-'))
            note_once(self, NOTE_COMMA, label->str);
        label->str[comma] = '.';
    }
    g_string_truncate(label, without_zero_fraction(label->str));
}

static const char *fail(const label_cells_t *self, err_t *err)
{
    input_locate(self->parser->source->name, self->line, err);
    return NULL;
}

/* `answered` makes no classes the answer that none applies. */
static const char *finish(label_cells_t *self, bool answered, err_t *err)
{
    GString *label = self->label;
    if (g_str_equal(label->str, LABEL_NONE))
        g_string_truncate(label, 0);
    label_normalize(label);
    self->tally.n_several += label_has_several(label->str);
    if (label_watch_add(self->watch, label->str, self->line, err) < 0)
        return fail(self, err);
    const char *empty = self->parser->options->empty;
    return label->len                                        ? label->str
           : (empty ? g_str_equal(empty, "none") : answered) ? LABEL_NONE
                                                             : "";
}

static const char *read_empty(label_cells_t *self, err_t *err)
{
    self->tally.n_empty++;
    if (self->habits.empty_is_none && !self->parser->options->empty)
        note_once(self, NOTE_NONE, NULL);
    g_string_truncate(self->label, 0);
    return finish(self, self->habits.empty_is_none, err);
}

static const char *read_refusal(label_cells_t *self, err_t *err)
{
    self->tally.n_refusals++;
    const char *class = finish(self, false, err);
    if (!class || !self->label->len)
        return class;
    if (!self->habits.binary) {
        note_once(self, NOTE_REFUSAL, class);
        return "";
    }
    note_once(self, NOTE_BINARY, g_string_prepend(self->label, "not ")->str);
    return finish(self, false, err);
}

static void tally_weights(label_tally_t *tally, const json_t *value)
{
    size_t length = label_value_weights(value);
    if (!tally->n_weights)
        tally->weights_length = length;
    tally->n_weights += length && length == tally->weights_length;
    tally->weights_vary |= length > 2 || json_integer_value(json_array_get(value, 1)) != 1 ||
                           json_integer_value(json_array_get(value, 0)) != 0;
}

static const char *read_value(label_cells_t *self, const json_t *value, err_t *err)
{
    value_t read =
        label_value_read(value, self->habits.by_position, g_string_truncate(self->label, 0));
    if (read.kind == VALUE_EMPTY)
        return read_empty(self, err);
    self->tally.n_lists++;
    tally_weights(&self->tally, value);
    if (self->habits.by_position && read.kind == VALUE_NAMES) {
        err_set(err, ERR_INPUT, "this label is not a list of 0 and 1, as those before it are");
        return fail(self, err);
    }
    if (read.kind == VALUE_INVALID) {
        err_set(err, ERR_INPUT,
                "a label must be a class name, a number, a list of class names, or a 0 or 1 for "
                "each class; for one label for each annotator, use --votes");
        return fail(self, err);
    }
    if (read.kind == VALUE_SPANS) {
        note_once(self, NOTE_SPANS, NULL);
        return "";
    }
    if (self->habits.by_position || read.soft || read.repeated)
        note_once(self,
                  read.soft       ? NOTE_SOFT
                  : read.repeated ? NOTE_REPEATED
                                  : NOTE_POSITION,
                  NULL);
    return read.kind == VALUE_REFUSAL ? read_refusal(self, err)
                                      : finish(self, read.kind == VALUE_WEIGHTS, err);
}

/* The parts between separators. Those that are 0 or 1 are numbers, since they may be weights. */
static json_t *split(const char *cell, const char *separator, bool implied)
{
    if (!strstr(cell, separator))
        return NULL;
    g_auto(GStrv) parts = g_strsplit(cell, separator, -1);
    json_auto_t *list = json_array();
    for (char **part = parts; *part; part++) {
        if (implied && !**part)
            return NULL; /* a class such as C# */
        bool bit = span_is_among(span_trim(span_of(*part)), "0 1");
        json_array_append_new(list,
                              bit ? json_integer(strchr(*part, '1') != NULL) : json_string(*part));
    }
    return json_incref(list);
}

/* `text` is the field's value, trimmed. */
static json_t *parse(const label_cells_t *self, const field_t *field, const char *text)
{
    if (field->kind == FIELD_NESTED)
        return field_to_json(field);
    /* A list that went through a CSV file on its way to JSON is a string there. */
    bool printed = field->kind == FIELD_CELL || (*text == '[' && self->parser->format->json);
    json_t *value = printed ? literal_parse(text) : NULL;
    const char *implied =
        self->parser->options->label_separator ? NULL : self->parser->label_separator;
    if (value || *text == '[' || !(self->separator || implied) ||
        (field->kind == FIELD_CELL && is_missing(self, text)))
        return value;
    return split(text, implied ? implied : self->separator, implied);
}

json_t *label_cells_parse(const label_cells_t *self, const field_t *field)
{
    g_autofree char *text = span_copy(span_trim(field->value));
    return parse(self, field, text);
}

static const char *read_field(label_cells_t *self, const field_t *field, bool submitted, err_t *err)
{
    GString *label = g_string_truncate(self->label, 0);
    if (field)
        span_append(label, span_trim(field->value));
    if (!label->len && submitted)
        return read_empty(self, err);
    if (!label->len && !self->parser->options->empty) {
        self->tally.n_blank++;
        return "";
    }
    json_auto_t *value = field && label->len ? parse(self, field, label->str) : NULL;
    if (value)
        return read_value(self, value, err);
    if (field && field->kind == FIELD_CELL && *label->str != '[')
        tidy_cell(self);
    else if (field && field->kind == FIELD_LITERAL)
        g_string_truncate(label, without_zero_fraction(label->str));
    ++*(label->len ? &self->tally.n_plain : &self->tally.n_blank);
    return finish(self, false, err);
}

/* A file has few different labels and many rows. */
const char *label_cells_read(label_cells_t *self, const field_t *field, bool submitted, err_t *err)
{
    char key[MAX_KNOWN_LENGTH + 2];
    if (!self->known || !field || !field->value.length || field->value.length > MAX_KNOWN_LENGTH)
        return read_field(self, field, submitted, err);
    key[0] = (char)('0' + field->kind);
    *(char *)mempcpy(key + 1, field->value.bytes, field->value.length) = '\0';
    const char *label = g_hash_table_lookup(self->known, key);
    if (label)
        return label;
    label = read_field(self, field, submitted, err);
    if (label && self->label->len && g_hash_table_size(self->known) < MAX_KNOWN)
        g_hash_table_insert(self->known, g_strdup(key), g_strdup(label));
    return label;
}

const char *label_cells_read_flags(label_cells_t *self, const GPtrArray *fields, err_t *err)
{
    GString *label = g_string_truncate(self->label, 0);
    bool answered = false;
    for (size_t i = 0; i < fields->len; i++) {
        const field_t *field = fields->pdata[i];
        int flag = field ? profile_flag(field->value) : -1;
        g_autofree char *cell = field && flag < 0 ? span_copy(span_trim(field->value)) : NULL;
        if (cell && *cell && !is_missing(self, cell)) {
            err_set(err, ERR_INPUT,
                    "\"%.40s\" is not 0 or 1; if the columns are annotators, use --votes", cell);
            return fail(self, err);
        }
        answered |= flag >= 0;
        if (flag > 0)
            span_append(g_string_append(label, label->len ? LABEL_SEPARATOR : ""), field->name);
    }
    return finish(self, answered, err);
}
