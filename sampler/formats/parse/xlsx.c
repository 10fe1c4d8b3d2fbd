/* One sheet of an Excel workbook. Its row numbers stand for line numbers. */
#include "sampler/formats/limits.h"
#include "sampler/formats/parse/header.h"
#include "sampler/formats/parse/workbook.h"

typedef struct {
    workbook_t *workbook;
    xml_part_t *sheet;
    size_t row, header_line;
    GString *text, *value; /* the row's cells, one after another; the current <v> */
} xlsx_t;

static bool recognizes(span_t head G_GNUC_UNUSED, const parser_t *parser)
{
    err_t unused;
    OWNED(archive) *archive = archive_open(parser->source, &unused);
    return archive && archive_has(archive, WORKBOOK_PART);
}

static void append_value(xlsx_t *self, const char *type, size_t style)
{
    const char *value = self->value->str;
    if (strcmp(type, "s") == 0) {
        if (self->text->len > FORMAT_MAX_LINE ||
            !workbook_append_shared(self->workbook, strtoul(value, NULL, 10), self->text))
            self->sheet->failed = true;
    } else if (strcmp(type, "b") == 0) {
        g_string_append(self->text, *value == '1' ? "TRUE" : "FALSE");
    } else if (strcmp(type, "n") == 0) {
        workbook_append_number(self->workbook, value, style, self->text);
    } else if (strcmp(type, "e") != 0) {
        g_string_append(self->text, value);
    }
}

static void append_cell(xlsx_t *self)
{
    char type[16];
    const char *attribute = xml_part_attribute(self->sheet, "t");
    g_strlcpy(type, attribute ? attribute : "n", sizeof type);
    attribute = xml_part_attribute(self->sheet, "s");
    size_t style = attribute ? strtoul(attribute, NULL, 10) : 0;
    for (int within = xml_part_enter(self->sheet); xml_part_next(self->sheet, within);) {
        if (xml_part_is(self->sheet, "is")) {
            workbook_append_string(self->sheet, self->text);
        } else if (xml_part_is(self->sheet, "v")) {
            xml_part_append_text(self->sheet, g_string_truncate(self->value, 0));
            if (self->value->len)
                append_value(self, type, style);
        }
    }
}

/* From a reference such as "AB12". */
static size_t column_number(const char *reference)
{
    size_t column = 0;
    for (; reference && g_ascii_isupper(*reference) && column <= FORMAT_MAX_COLUMNS; reference++)
        column = column * 26 + (size_t)(*reference - 'A' + 1);
    return column;
}

static void read_cells(xlsx_t *self, record_t *cells)
{
    record_reset(cells, 0);
    g_string_truncate(self->text, 0);
    size_t column = 0;
    for (int within = xml_part_enter(self->sheet); xml_part_next(self->sheet, within);) {
        if (!xml_part_is(self->sheet, "c"))
            continue;
        size_t stated = column_number(xml_part_attribute(self->sheet, "r")),
               start = self->text->len;
        column = MAX(column + 1, stated);
        self->sheet->failed |= column > FORMAT_MAX_COLUMNS;
        append_cell(self);
        while (self->text->len > start && cells->n < column)
            record_add(cells, span_of(""),
                       (span_t){.length = cells->n + 1 == column ? self->text->len - start : 0},
                       FIELD_CELL);
    }
    const char *at = self->text->str;
    for (size_t i = 0; i < cells->n; at += cells->fields[i++].value.length)
        cells->fields[i].value.bytes = at;
}

static int take_row(xlsx_t *self, record_t *cells, err_t *err)
{
    while (xml_part_next(self->sheet, 0)) {
        if (!xml_part_is(self->sheet, "row"))
            continue;
        const char *attribute = xml_part_attribute(self->sheet, "r");
        size_t stated = attribute ? (uint32_t)strtoul(attribute, NULL, 10) : 0;
        cells->line = self->row = MAX(self->row + 1, stated);
        read_cells(self, cells);
        return xml_part_check(self->sheet, err) < 0 ? -1 : 1;
    }
    return xml_part_check(self->sheet, err);
}

static int open_sheet(xlsx_t *self, size_t index, err_t *err)
{
    xml_part_destroy(&self->sheet);
    self->row = 0;
    self->sheet = xml_part_open(self->workbook->archive,
                                strings_get(self->workbook->sheet_parts, index), err);
    return self->sheet ? 0 : -1;
}

static sample_t *take_sample(xlsx_t *self, size_t sheet, err_t *err)
{
    if (open_sheet(self, sheet, err) < 0)
        return NULL;
    OWNED(sample) *sample = sample_new();
    OWNED(record) *cells = record_new();
    int found;
    while ((found = take_row(self, cells, err)) > 0 && sample_add(sample, cells))
        continue;
    return found < 0 ? NULL : g_steal_pointer(&sample);
}

/* The sheet that --sheet names, else the first of those whose header has the most usual names. */
static sample_t *choose_sheet(parser_t *parser, size_t *chosen, size_t *n_filled, err_t *err)
{
    xlsx_t *self = parser->state;
    const strings_t *names = self->workbook->sheet_names;
    const char *wanted = parser->options->sheet;
    OWNED(sample) *best = NULL;
    size_t best_score = 0;
    g_autoptr(GString) list = g_string_new("");
    for (size_t i = 0; i < names->n; i++) {
        g_string_append_printf(list, "%s%s", i ? ", " : "", strings_get(names, i));
        if (wanted && g_ascii_strcasecmp(wanted, strings_get(names, i)) != 0)
            continue;
        OWNED(sample) *sample = take_sample(self, i, err);
        if (!sample)
            return NULL;
        size_t score = 2 * header_find(sample, parser->options).known + (sample->n > 0);
        *n_filled += sample->n > 0;
        if (!best || score > best_score) {
            sample_destroy(&best);
            best = g_steal_pointer(&sample);
            best_score = score;
            *chosen = i;
        }
    }
    if (!best)
        err_set(err, ERR_INPUT, "%s has no sheet \"%s\"; its sheets are: %s", parser->source->name,
                wanted ? wanted : "", list->str);
    return g_steal_pointer(&best);
}

static int open_xlsx(parser_t *parser, err_t *err)
{
    xlsx_t *self = parser->state = g_new0(xlsx_t, 1);
    self->text = g_string_new("");
    self->value = g_string_new("");
    self->workbook = workbook_open(parser->source, err);
    size_t chosen = 0, n_filled = 0;
    OWNED(sample) *sample = self->workbook ? choose_sheet(parser, &chosen, &n_filled, err) : NULL;
    if (!sample)
        return -1;
    const char *name = strings_get(self->workbook->sheet_names, chosen);
    parser->layout = g_strdup_printf("sheet %s", name);
    if (n_filled > 1)
        notes_add(parser->notes, parser->source->name, 0,
                  "reading only \"%s\" of its %zu sheets; --sheet names another", name, n_filled);
    self->header_line = header_adopt(parser, sample);
    return open_sheet(self, chosen, err);
}

static int next(parser_t *parser, record_t *cells, err_t *err)
{
    xlsx_t *self = parser->state;
    int found;
    while ((found = take_row(self, cells, err)) > 0)
        if (cells->line > self->header_line && (found = header_name_cells(parser, cells, err)) != 0)
            break;
    return found;
}

static int rewind_xlsx(parser_t *parser, err_t *err G_GNUC_UNUSED)
{
    xlsx_t *self = parser->state;
    xml_part_rewind(self->sheet);
    self->row = 0;
    return 0;
}

static void close_xlsx(parser_t *parser)
{
    xlsx_t *self = parser->state;
    xml_part_destroy(&self->sheet);
    workbook_destroy(&self->workbook);
    g_string_free(self->text, true);
    g_string_free(self->value, true);
    g_free(self);
}

const format_t format_xlsx = {
    .name = "xlsx",
    .extensions = " .xlsx .xlsm ",
    .recognizes = recognizes,
    .open = open_xlsx,
    .next = next,
    .rewind = rewind_xlsx,
    .close = close_xlsx,
    .zipped = true,
};
