/* doccano's export: a zip of all.jsonl, or of one NAME.jsonl for each annotator; or the same as
 * CSV. */
#include "sampler/formats/parse/archive.h"
#include "sampler/formats/parse/parser.h"

typedef struct {
    archive_t *archive;
    int64_t next_index;
    char *annotator;
    source_t *member;
    parser_t *rows;
} members_t;

static int open_member(parser_t *parser, err_t *err)
{
    members_t *self = parser->state;
    parser_destroy(&self->rows);
    source_destroy(&self->member);
    for (const char *name; (name = archive_next_file(self->archive, &self->next_index));) {
        bool table = g_str_has_suffix(name, ".csv");
        if (!table && !g_str_has_suffix(name, ".jsonl"))
            continue;
        g_free(self->annotator);
        self->annotator = g_path_get_basename(name);
        *strrchr(self->annotator, '.') = '\0';
        self->member = archive_extract(self->archive, name, err);
        const format_t *format = table ? &format_csv : &format_jsonl;
        self->rows = self->member ? parser_open(format, self->member, parser->options, err) : NULL;
        if (!self->rows)
            return -1;
        if (!table || self->rows->label_separator) {
            parser->label_separator = self->rows->label_separator;
            return 0;
        }
        notes_add(parser->notes, parser->source->name, 0,
                  "%s is left out, since doccano did not write it", name);
        parser_destroy(&self->rows);
        source_destroy(&self->member);
    }
    return 0;
}

static int open_zip(parser_t *parser, err_t *err)
{
    members_t *self = parser->state = g_new0(members_t, 1);
    self->archive = archive_open(parser->source, err);
    if (!self->archive || open_member(parser, err) < 0)
        return -1;
    if (self->rows)
        return 0;
    return err_set(err, ERR_INPUT,
                   "%s is a zip file, but not an xlsx workbook, doccano's export or a single file; "
                   "unpack it, or save it as xlsx or CSV",
                   parser->source->name);
}

static int next(parser_t *parser, record_t *record, err_t *err)
{
    members_t *self = parser->state;
    while (self->rows) {
        int found = parser_next(self->rows, record, err);
        if (found > 0 && strcmp(self->annotator, "all") != 0)
            record_add(record, span_of("annotator"), span_of(self->annotator), FIELD_STRING);
        if (found != 0)
            return found;
        if (open_member(parser, err) < 0)
            return -1;
    }
    return 0;
}

static void close_zip(parser_t *parser)
{
    members_t *self = parser->state;
    parser_destroy(&self->rows);
    source_destroy(&self->member);
    archive_destroy(&self->archive);
    g_free(self->annotator);
    g_free(self);
}

const format_t format_zip = {
    .name = "zip",
    .open = open_zip,
    .next = next,
    .close = close_zip,
    .zipped = true,
    .json = true,
};
