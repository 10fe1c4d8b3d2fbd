#include "sampler/formats/read/label_cells.h"

#include "sampler/formats/json_text.h"
#include "sampler/formats/label.h"
#include "sampler/formats/limits.h"

enum {
    MAX_TWIN_NOTES = 10
};

struct label_cells {
    const parser_t *parser;
    char **missing;
    GString *label;
    GHashTable *names;          /* the class names so far */
    GHashTable *first_spelling; /* by folded name, or by value for a number */
    const char *first_word;     /* the first label that is not a number */
    size_t n_classes, n_twin_notes, first_word_line;
    bool seen_fraction, decimal_comma, noted_missing, noted_comma;
};

label_cells_t *label_cells_new(const parser_t *parser, bool decimal_comma)
{
    label_cells_t *self = g_new0(label_cells_t, 1);
    const char *missing = parser->options->missing;
    self->parser = parser;
    self->decimal_comma = decimal_comma || parser->decimal_comma;
    self->missing = g_strsplit(missing ? missing : READ_MISSING, ",", -1);
    self->label = g_string_new("");
    self->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->first_spelling = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return self;
}

void label_cells_destroy(label_cells_t **self_p)
{
    label_cells_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_strfreev(self->missing);
    g_string_free(self->label, true);
    g_hash_table_unref(self->first_spelling);
    g_hash_table_unref(self->names);
    g_free(self);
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

bool label_cell_has_decimal_comma(const field_t *field)
{
    span_t cell = span_trim(field->value);
    size_t comma = field->kind == FIELD_CELL ? comma_in_number(cell) : 0;
    if (!comma)
        return false;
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
    return !label_has_several(label) && *label != '[' && !g_str_has_prefix(label, "\u2212") &&
           !label[without_zero_fraction(label)] && !comma_in_number(span_of(label)) &&
           !strstr("," READ_MISSING ",", listed);
}

/* A list in a cell, as JSON or as Python prints it. Other text in brackets is a class name. */
static void read_list_cell(GString *label)
{
    json_auto_t *list = json_loads(label->str, 0, NULL);
    if (!list) {
        g_autofree char *requoted = g_strdelimit(g_strdup(label->str), "'", '"');
        list = json_loads(requoted, 0, NULL);
    }
    err_t unused;
    g_autofree char *names = list ? label_from_json(list, &unused) : NULL;
    if (names)
        g_string_assign(label, names);
}

static void read_cell(label_cells_t *self, const field_t *field, size_t line)
{
    GString *label = self->label;
    const parser_t *parser = self->parser;
    if (*label->str == '[') {
        read_list_cell(label);
        return;
    }
    if (g_strv_contains((const char *const *)self->missing, label->str)) {
        if (!self->noted_missing && label->len)
            notes_add(parser->notes, parser->source->name, line,
                      "\"%s\" is taken as no label; --missing '' makes it a class", label->str);
        self->noted_missing |= label->len > 0;
        g_string_truncate(label, 0);
    }
    const char *minus = "\u2212";
    if (g_str_has_prefix(label->str, minus) && g_ascii_isdigit(label->str[strlen(minus)]))
        g_string_replace(label, minus, "-", 1);
    size_t comma = comma_in_number(span_of_buffer(label));
    if (comma && (self->decimal_comma || label_cell_has_decimal_comma(field))) {
        if (!self->noted_comma && !parser->decimal_comma)
            notes_add(parser->notes, parser->source->name, line,
                      "\"%s\" is taken as a number with a decimal comma; for several labels, add "
                      "--label-separator ,",
                      label->str);
        self->noted_comma = true;
        label->str[comma] = '.';
    }
    g_string_truncate(label, without_zero_fraction(label->str));
}

/* What two spellings of one label have in common. Caller frees. */
static char *twin_key(const char *name)
{
    double value;
    if (label_score(name, &value)) {
        GString *key = g_string_new("");
        json_text_append_real(key, value);
        return g_string_free(key, false);
    }
    g_autofree char *folded =
        g_utf8_casefold(name, (gssize)strlen(name) - g_str_has_suffix(name, "."));
    return g_utf8_normalize(folded, -1, G_NORMALIZE_NFKC);
}

static const char *difference(const char *twin, const char *name)
{
    if (label_score(name, NULL))
        return "how the number is written";
    return g_str_has_suffix(twin, ".") != g_str_has_suffix(name, ".")
               ? "a final stop"
               : "letter case or Unicode form";
}

/* One mistyped score would turn them all into classes. */
static void watch_scores(label_cells_t *self, const char *name, bool number, size_t line)
{
    bool noted = self->first_word && self->seen_fraction;
    self->seen_fraction |= number && strchr(name, '.');
    if (!number && !self->first_word) {
        self->first_word = name;
        self->first_word_line = line;
    }
    if (!noted && self->first_word && self->seen_fraction)
        notes_add(self->parser->notes, self->parser->source->name, self->first_word_line,
                  "the label \"%s\" is not a number, so the scores in this file count as classes",
                  self->first_word);
}

static int watch_name(label_cells_t *self, const char *name, size_t line, err_t *err)
{
    if (g_hash_table_contains(self->names, name))
        return 0;
    if (strlen(name) > FORMAT_MAX_NAME)
        return err_set(err, ERR_LIMIT, "a label is longer than the limit of %d bytes",
                       FORMAT_MAX_NAME);
    bool number = label_score(name, NULL);
    if (number && g_hash_table_size(self->names) >= FORMAT_MAX_CLASSES)
        return 0;
    if (!number && ++self->n_classes > FORMAT_MAX_CLASSES)
        return err_set(err, ERR_LIMIT,
                       "more classes than the limit of %d; is this the label column? (see --label)",
                       FORMAT_MAX_CLASSES);
    char *kept = g_strdup(name);
    g_hash_table_add(self->names, kept);
    watch_scores(self, kept, number, line);
    g_autofree char *key = twin_key(name);
    const char *twin = g_hash_table_lookup(self->first_spelling, key);
    if (!twin)
        g_hash_table_insert(self->first_spelling, g_steal_pointer(&key), kept);
    else if (self->n_twin_notes++ < MAX_TWIN_NOTES)
        notes_add(self->parser->notes, self->parser->source->name, line,
                  "labels \"%s\" and \"%s\" differ only in %s, and count as two classes", twin,
                  name, difference(twin, name));
    return 0;
}

static int watch(label_cells_t *self, size_t line, err_t *err)
{
    const char *label = self->label->str;
    if (!label_has_several(label))
        return *label ? watch_name(self, label, line, err) : 0;
    g_auto(GStrv) names = label_split(label);
    for (char **name = names; *name; name++)
        if (watch_name(self, *name, line, err) < 0)
            return -1;
    return 0;
}

static int read_field(label_cells_t *self, const field_t *field, size_t line, err_t *err)
{
    GString *label = g_string_truncate(self->label, 0);
    if (field->kind == FIELD_NESTED) {
        json_auto_t *value = field_to_json(field);
        g_autofree char *names = label_from_json(value, err);
        g_string_append(label, names ? names : "");
        return names ? 0 : -1;
    }
    span_append(label, span_trim(field->value));
    const char *separator = self->parser->options->label_separator;
    if (separator && *separator && *label->str != '[' && g_utf8_validate(separator, -1, NULL)) {
        g_auto(GStrv) names = g_strsplit(label->str, separator, -1);
        g_autofree char *joined = g_strjoinv(LABEL_SEPARATOR, names);
        g_string_assign(label, joined);
    }
    if (field->kind == FIELD_CELL)
        read_cell(self, field, line);
    else if (field->kind == FIELD_LITERAL)
        g_string_truncate(label, without_zero_fraction(label->str));
    label_normalize(label);
    return 0;
}

const char *label_cells_read(label_cells_t *self, const field_t *field, size_t line, err_t *err)
{
    if (read_field(self, field, line, err) == 0 && watch(self, line, err) == 0)
        return g_str_equal(self->label->str, LABEL_NONE) ? "" : self->label->str;
    input_locate(self->parser->source->name, line, err);
    return NULL;
}
