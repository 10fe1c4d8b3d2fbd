#include "sampler/formats/parse/parser.h"

#include "sampler/formats/file_system.h"
#include "sampler/formats/parse/archive.h"

/* In the order in which they are tried on a file with no telling extension. */
static const format_t *const formats[] = {
    &format_jsonl, &format_json,  &format_ris,  &format_fasttext, &format_libsvm, &format_csv,
    &format_tsv,   &format_lines, &format_xlsx, &format_zip,      NULL,
};

static const struct {
    const char *start, *advice;
} foreign_files[] = {
    {"\xd0\xcf\x11\xe0", "an .xls or password-protected workbook; save it as .xlsx or CSV"},
    {"PAR1\x15", "a Parquet file; save it as JSON Lines or CSV"},
    {"ARROW1", "an Arrow or Feather file; save it as JSON Lines or CSV"},
    {"SQLite format 3", "an SQLite database; export a table of it as CSV"},
    {"PMID- ", "in PubMed's own format; have a reference manager save it as RIS"},
    {"%PDF-", "a PDF; save its text as plain lines"},
    {"\x93NUMPY", "a .npy file, which holds vectors and not items; give it to --vectors"},
    {"\xfd"
     "7zXZ",
     "compressed with xz; pipe it through xz -dc"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd; pipe it through zstd -dc"},
    {"BZh91AY&SY", "compressed with bzip2; pipe it through bzip2 -dc"},
};

void notes_add(strings_t *notes, const char *file, size_t line, const char *format, ...)
{
    g_autoptr(GString) note = g_string_new(file);
    if (line)
        g_string_append_printf(note, ", line %zu", line);
    g_string_append(note, ": ");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(note, format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(note->str, -1);
    for (size_t i = 0; i < notes->n; i++)
        if (g_str_equal(strings_get(notes, i), valid))
            return;
    strings_add(notes, valid);
}

static const format_t *format_by_name(const char *name)
{
    for (const format_t *const *format = formats; *format; format++)
        if (strcmp((*format)->name, name) == 0)
            return *format;
    return NULL;
}

static const format_t *format_by_extension(const char *path)
{
    g_autofree char *name = g_ascii_strdown(path, -1);
    if (g_str_has_suffix(name, ")")) /* a member: "a.zip (b.csv)" */
        name[strlen(name) - 1] = '\0';
    if (g_str_has_suffix(name, ".gz"))
        name[strlen(name) - 3] = '\0';
    for (const format_t *const *format = formats; *format; format++)
        if (file_has_extension(name, (*format)->extensions))
            return *format;
    return NULL;
}

static const format_t *choose_zipped(source_t **source_p, const read_options_t *options, err_t *err)
{
    if (source_inflate(source_p, err) < 0)
        return NULL;
    parser_t probe = {.source = *source_p, .options = options};
    return format_xlsx.recognizes(span_of(""), &probe) ? &format_xlsx : &format_zip;
}

static const format_t *choose_textual(source_t *source, const format_t *named,
                                      const read_options_t *options, bool tables, err_t *err)
{
    OWNED(input) *input = input_open(source, options->encoding, err);
    if (!input || input_more(input, err) < 0)
        return NULL;
    parser_t probe = {.source = source, .input = input, .options = options};
    span_t head = input_window(input);
    if ((!named || named->json) && tables &&
        (options->key || g_strcmp0(options->format, format_jsonl.name) != 0) &&
        format_json_table.recognizes(head, &probe))
        return &format_json_table;
    /* People call both JSON Lines and JSON arrays by either name. */
    if (named && named->json)
        return format_json.recognizes(head, &probe) ? &format_json : &format_jsonl;
    if (named)
        return named;
    const format_t *const *format = formats;
    while (!(*format)->recognizes || !(*format)->recognizes(head, &probe))
        format++;
    return *format;
}

static const format_t *choose(source_t **source_p, const read_options_t *options, err_t *err)
{
    const char *path = (*source_p)->name;
    source_rewind(*source_p);
    char bytes[16];
    ssize_t n = source_read(*source_p, bytes, sizeof bytes, err);
    if (n < 0)
        return NULL;
    span_t start = {bytes, (size_t)n};
    for (size_t i = 0; i < G_N_ELEMENTS(foreign_files); i++)
        if (span_starts_with(start, foreign_files[i].start)) {
            err_set(err, ERR_INPUT, "%s is %s", (*source_p)->name, foreign_files[i].advice);
            return NULL;
        }
    const char *name = options->format;
    const format_t *named = name ? format_by_name(name) : format_by_extension(path);
    if (name && !named) {
        err_set(err, ERR_USAGE, "unknown format \"%s\"", name);
        return NULL;
    }
    if (!name && file_has_extension(path, ".bib .nbib .enw .ciw")) {
        err_set(err, ERR_INPUT,
                "%s is a bibliography; have a reference manager save it as RIS or CSV",
                (*source_p)->name);
        return NULL;
    }
    if (span_starts_with(start, "PK\3\4"))
        return choose_zipped(source_p, options, err);
    return choose_textual(*source_p, named, options, true, err);
}

/* A zip of one file is that file, except for doccano's, whose name is the annotator's. */
static const format_t *unwrap(source_t **source_p, const read_options_t *options, err_t *err)
{
    OWNED(archive) *archive = archive_open(*source_p, err);
    if (!archive)
        return NULL;
    int64_t index = 0;
    const char *only = archive_next_file(archive, &index);
    if (!only || archive_next_file(archive, &index) || g_str_has_suffix(only, ".jsonl"))
        return &format_zip;
    source_t *member = archive_extract(archive, only, err);
    if (!member)
        return NULL;
    archive_destroy(&archive);
    source_destroy(source_p);
    *source_p = member;
    return choose(source_p, options, err);
}

static const format_t *format_choose(source_t **source_p, const read_options_t *options, err_t *err)
{
    const format_t *format = choose(source_p, options, err);
    return format == &format_zip ? unwrap(source_p, options, err) : format;
}

parser_t *parser_open(const format_t *format, source_t *source, const read_options_t *options,
                      err_t *err)
{
    OWNED(parser) *self = g_new(parser_t, 1);
    *self = (parser_t){.format = format, .options = options, .source = source};
    self->notes = strings_new();
    if (!format->zipped) {
        self->input = input_open(source, options->encoding, err);
        if (!self->input || input_more(self->input, err) < 0)
            return NULL;
    }
    return format->open && format->open(self, err) < 0 ? NULL : g_steal_pointer(&self);
}

void parser_destroy(parser_t **self_p)
{
    parser_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    if (self->state)
        self->format->close(self);
    input_destroy(&self->input);
    strings_destroy(&self->header);
    strings_destroy(&self->header_cells);
    strings_destroy(&self->notes);
    g_free(self->layout);
    g_free(self);
}

parser_t *parser_open_chosen(source_t **source_p, const read_options_t *options, err_t *err)
{
    const format_t *format = format_choose(source_p, options, err);
    parser_t *self = format ? parser_open(format, *source_p, options, err) : NULL;
    if (self || format != &format_json_table || err->code != ERR_NOT_FOUND)
        return self;
    /* Only the whole of a JSON value shows whether it is a table. */
    *err = (err_t){0};
    format = choose_textual(*source_p, &format_jsonl, options, false, err);
    return format ? parser_open(format, *source_p, options, err) : NULL;
}
