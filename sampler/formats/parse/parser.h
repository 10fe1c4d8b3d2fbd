/* What a file format is, on the way in. Each is one file, and one row of the table in parser.c. */
#pragma once

#include "cartography/base/strings.h"
#include "sampler/formats/input.h"
#include "sampler/formats/parse/record.h"
#include "sampler/formats/read_options.h"

typedef struct parser parser_t;

typedef struct {
    const char *name;
    const char *extensions; /* each between spaces: " .jsonl .ndjson " */
    /* Whether a file with no telling extension, which starts with `head`, is of this format. */
    bool (*recognizes)(span_t head, const parser_t *parser);
    int (*open)(parser_t *parser, err_t *err); /* optional */
    /* Returns 1, 0 at the end, or -1 with the file and the line in the message. */
    int (*next)(parser_t *parser, record_t *record, err_t *err);
    void (*close)(parser_t *parser); /* optional; follows a failed open too */
    /* Optional: goes back to the first row for less than a new parser costs. */
    int (*rewind)(parser_t *parser, err_t *err);
    /* Optional, before the first row: whether cells are quoted as we and spreadsheets do it. */
    bool (*shows_quoting)(const parser_t *parser);
    bool zipped;        /* reads the source itself, and has no input */
    bool json;          /* its rows may be an annotation tool's */
    bool fixed_columns; /* they are "text" and "label", whatever the options say */
    bool sparse_pairs;
} format_t;

extern const format_t format_jsonl, format_json, format_csv, format_tsv, format_xlsx, format_zip,
    format_lines, format_fasttext, format_libsvm, format_json_table, format_ris, format_folder;

/* One pass over a file. */
struct parser {
    const format_t *format;
    const read_options_t *options;
    source_t *source;
    input_t *input;
    void *state;             /* the format's own */
    strings_t *header;       /* a table's column names; NULL for other formats */
    strings_t *header_cells; /* the header as the file has it; NULL where there is none */
    size_t max_cells;        /* in a row; the columns past the header's names are unnamed */
    size_t n_repeated_headers;
    const char *label_separator; /* the one that the layout implies, or NULL */
    strings_t *notes;            /* for the user */
    char *layout;                /* what was found out, for --dry-run; may be NULL */
    bool decimal_comma;          /* the layout shows that "1,234" is a fraction */
};

/* In the format that the options name, else the one that the name and the first bytes show. May
 * replace the source by an unpacked copy. */
parser_t *parser_open_chosen(source_t **source_p, const read_options_t *options, err_t *err);
/* Starts from the top of the source. Borrows all three. */
parser_t *parser_open(const format_t *format, source_t *source, const read_options_t *options,
                      err_t *err);
void parser_destroy(parser_t **self_p);

static inline int parser_next(parser_t *self, record_t *record, err_t *err)
{
    return self->format->next(self, record, err);
}

/* Adds "FILE, line N: message" to `notes`, or "FILE: message" for line 0; but not twice. */
void notes_add(strings_t *notes, const char *file, size_t line, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
