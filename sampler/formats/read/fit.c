#include "sampler/formats/read/fit.h"

#include "sampler/formats/parse/names.h"
#include "sampler/formats/promise.h"

enum {
    NOT_UTF8 = -1,
    ENOUGH_BYTES = 16, /* past ASCII, to rule out that a multi-byte encoding is UTF-8 by chance */
};

/* How many of the bytes are past ASCII, up to enough of them; or NOT_UTF8. */
static int weigh_utf8(source_t *source)
{
    err_t unused;
    OWNED(input) *input = input_open(source, NULL, &unused);
    int n = 0, more = NOT_UTF8;
    while (input && (more = input_more(input, &unused)) > 0) {
        for (const char *at = input->next; at < input->end && n < ENOUGH_BYTES; at++)
            n += (unsigned char)*at >= 0x80;
        input->next = input->end;
    }
    return more < 0 ? NOT_UTF8 : n;
}

typedef enum {
    AS_GIVEN,
    COULD_BE_UTF8,
    SURELY_UTF8,
} encoding_fit_t;

static encoding_fit_t fit_encoding(source_t *source, const char *encoding)
{
    err_t unused;
    OWNED(input) *input = encoding ? input_open(source, encoding, &unused) : NULL;
    bool applies = input && input->converter && input->encoding == encoding;
    int n = applies ? weigh_utf8(source) : NOT_UTF8;
    if (n == NOT_UTF8)
        return AS_GIVEN;
    bool narrow = ucnv_getMaxCharSize(input->converter) == 1;
    bool wide = ucnv_getMinCharSize(input->converter) > 1; /* a line break would hold a NUL */
    return n >= (narrow ? 1 : ENOUGH_BYTES) || wide ? SURELY_UTF8 : COULD_BE_UTF8;
}

static bool starts_as_ours(const char *const *names)
{
    return g_strv_equal(names, (const char *[]){"id", "text", "label", NULL});
}

static bool looks_ours(const records_t *self)
{
    const parser_t *parser = self->parser;
    const char *first[4] = {0};
    for (size_t i = 0; parser->header && i < MIN(parser->header->n, 3); i++)
        first[i] = strings_get(parser->header, i);
    void *member = json_object_iter(self->shape);
    for (size_t i = 0; member && i < 3; i++, member = json_object_iter_next(self->shape, member))
        first[i] = json_object_iter_key(member);
    if (starts_as_ours(first) || parser->format == &format_ris)
        return true;
    if (parser->format == &format_fasttext || parser->format == &format_libsvm)
        return promise_of(self->source->name) &&
               parser->format->recognizes(input_window(parser->input), parser);
    const json_t *holders[] = {self->shape, json_object_get(self->shape, "data"),
                               json_object_get(self->shape, "meta")};
    for (size_t i = 0; self->tool && i < G_N_ELEMENTS(holders); i++)
        if (json_object_get(holders[i], "item_id"))
            return true;
    return self->tool == &tool_argilla &&
           json_object_get(json_object_get(self->shape, "fields"), "text");
}

/* Starts with nothing that says how the file is laid out. */
static bool probe(records_t *self, read_options_t *options, encoding_fit_t encoding)
{
    err_t unused;
    read_options_t plain = {.mode = options->mode,
                            .sheet = options->sheet,
                            .key = options->key,
                            .encoding = encoding == AS_GIVEN ? options->encoding : NULL};
    if (records_start(self, &plain, &unused) == 0)
        return looks_ours(self);
    plain.sheet = NULL;
    if (!options->sheet || records_start(self, &plain, &unused) < 0 || !looks_ours(self))
        return false;
    options->sheet = NULL;
    return true;
}

/* The keys of the columns in the first rows, without the rank and the score of a batch. */
static GHashTable *column_keys(records_t *self)
{
    GHashTable *keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const strings_t *header = self->parser->header;
    for (size_t i = 0; header && i < header->n; i++)
        g_hash_table_add(keys, name_key(span_of(strings_get(header, i))));
    err_t unused;
    while (!header && self->n_read < RECORDS_SAMPLE && records_next(self, &unused) > 0)
        for (size_t i = 0; i < self->record->n; i++)
            g_hash_table_add(keys, name_key(self->record->fields[i].name));
    if (self->parser->format == &format_ris)
        g_hash_table_add(keys, g_strdup("abstract"));
    if (g_hash_table_contains(keys, "rank"))
        g_hash_table_remove(keys, "score");
    return keys;
}

/* Whether they differ by two neighbouring letters at most, as a slip of the hand leaves them. */
static bool is_slip(const char *a, const char *b)
{
    size_t n_a = strlen(a), n_b = strlen(b), start = 0;
    while (a[start] && a[start] == b[start])
        start++;
    while (n_a > start && n_b > start && a[n_a - 1] == b[n_b - 1])
        n_a--, n_b--;
    return strlen(a) > 3 && MAX(n_a, n_b) - start <= 2;
}

/* Whether the name is meant for this file, even if it is mistyped. */
static bool name_fits(const records_t *self, GHashTable *keys, const char *name, bool numbers_count)
{
    guint64 number;
    if (g_ascii_string_to_unsigned(name, 10, 1, G_MAXINT, &number, NULL))
        return numbers_count && self->parser->header && number <= self->parser->header->n &&
               !g_hash_table_contains(keys, "rank");
    g_autofree char *key = name_key(span_of(name));
    GHashTableIter each;
    g_hash_table_iter_init(&each, keys);
    for (void *other; g_hash_table_iter_next(&each, &other, NULL);)
        if (g_str_equal(key, other) ||
            (!span_is_among(span_of(other), "id text label") && is_slip(key, other)))
            return true;
    return false;
}

static bool list_fits(const records_t *self, GHashTable *keys, const char *list, bool no_header)
{
    if (!list || !*list || !g_utf8_validate(list, -1, NULL) || name_fits(self, keys, list, false))
        return true;
    g_autoptr(GString) commas = g_string_new(list);
    g_string_replace(commas, "..", ",", 0);
    g_auto(GStrv) names = g_strsplit(commas->str, ",", -1);
    /* Our three columns go by their names; a number is of use only for one beyond them. */
    bool beyond = false;
    for (char **name = names; *name; name++)
        beyond |= g_ascii_strtoull(g_strstrip(*name), NULL, 10) > 3;
    for (char **name = names; *name; name++)
        if (!name_fits(self, keys, *name, beyond && !no_header))
            return false;
    return true;
}

static bool format_fits(const records_t *self, const char *format)
{
    const format_t *found = self->parser->format;
    if (!format || g_str_equal(format, self->tool ? self->tool->name : found->name))
        return true;
    if (g_str_equal(format, format_lines.name))
        return !promise_of(self->source->name);
    return found->json && !self->tool && span_is_among(span_of(format), "json jsonl");
}

static void fit_to_ours(records_t *self, read_options_t *options)
{
    const parser_t *parser = self->parser;
    /* A user's table may have our header too, and only its quotes tell. */
    bool requoted = options->no_quotes || options->quote || options->backslashes;
    if (requoted && parser->format->shows_quoting && parser->format->shows_quoting(parser)) {
        options->no_quotes = options->backslashes = false;
        options->quote = NULL;
    }
    if (!format_fits(self, options->format))
        options->format = NULL;
    g_autoptr(GHashTable) keys = column_keys(self);
    const char **lists[] = {&options->text, &options->label, &options->votes, &options->id};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (!list_fits(self, keys, *lists[i], options->no_header))
            *lists[i] = NULL;
    options->no_header = false;
    options->delimiter = NULL;
}

static bool is_set(const read_options_t *options, const param_t *param)
{
    const void *field = (const char *)options + param->offset;
    return param->kind == PARAM_FLAG ? *(const bool *)field : *(const char *const *)field != NULL;
}

static void note_unfit(records_t *self, const read_options_t *given, const read_options_t *fitted,
                       const char *reason)
{
    g_autoptr(GString) names = g_string_new("");
    for (const param_t *param = read_params; param->name; param++)
        if (is_set(given, param) && !is_set(fitted, param))
            g_string_append_printf(names, "%s--%s", names->len ? ", " : "", param->name);
    if (names->len)
        notes_add(self->notes, self->source->name, 0, "read without %s, since it is %s",
                  g_strdelimit(names->str, "_", '-'), reason);
}

records_t *records_open(const char *path, const read_options_t *options, err_t *err)
{
    OWNED(records) *self = records_new(path, options->content, err);
    if (!self)
        return NULL;
    bool any = false;
    for (const param_t *param = read_params; param->name && !self->folder; param++)
        any |= is_set(options, param);
    read_options_t fitted = *options;
    encoding_fit_t encoding = any ? fit_encoding(self->source, options->encoding) : AS_GIVEN;
    bool ours = any && probe(self, &fitted, encoding);
    if (ours)
        fit_to_ours(self, &fitted);
    if (encoding == SURELY_UTF8 || (ours && encoding == COULD_BE_UTF8))
        fitted.encoding = NULL;
    note_unfit(self, options, &fitted,
               ours ? "laid out as cartal writes its files" : "valid UTF-8");
    return records_start(self, &fitted, err) < 0 ? NULL : g_steal_pointer(&self);
}
