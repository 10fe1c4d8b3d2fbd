#include "sampler/formats/write/sheet.h"

#include "sampler/formats/csv_row.h"
#include "sampler/formats/file_system.h"

#include <unistd.h>
#include <xlsxwriter.h>

enum {
    MAX_CELL = 32767,      /* characters */
    MAX_INLINE_LIST = 250, /* bytes; longer drop-downs need a sheet of their own */
    NARROW = 20,
    WIDE = 80,
};

struct sheet {
    char *path; /* the library writes only to a name */
    lxw_workbook *workbook;
    lxw_worksheet *items;
    lxw_format *header, *text, *wrapped, *number;
    lxw_row_t n_rows;
    GString *cell;
};

static lxw_format *new_format(const sheet_t *self, bool text)
{
    lxw_format *format = workbook_add_format(self->workbook);
    format_set_align(format, LXW_ALIGN_VERTICAL_TOP);
    if (text)
        format_set_num_format(format, "@");
    return format;
}

sheet_t *sheet_new(err_t *err)
{
    OWNED(sheet) *self = g_new0(sheet_t, 1);
    self->cell = g_string_new("");
    int fd = g_file_open_tmp("cartal-XXXXXX", &self->path, NULL);
    lxw_workbook_options options = {.constant_memory = true, .tmpdir = (char *)g_get_tmp_dir()};
    self->workbook = fd >= 0 && close(fd) == 0 ? workbook_new_opt(self->path, &options) : NULL;
    self->items = self->workbook ? workbook_add_worksheet(self->workbook, "items") : NULL;
    if (!self->items) {
        file_error(err, "make a temporary file in", g_get_tmp_dir());
        return NULL;
    }
    self->header = new_format(self, true);
    format_set_bold(self->header);
    self->text = new_format(self, true);
    self->number = new_format(self, false);
    /* Not "@", under which Excel shows a long text as ######. */
    self->wrapped = new_format(self, false);
    format_set_text_wrap(self->wrapped);
    worksheet_freeze_panes(self->items, 1, 0);
    return g_steal_pointer(&self);
}

void sheet_destroy(sheet_t **self_p)
{
    sheet_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    if (self->workbook)
        workbook_close(self->workbook);
    if (self->path)
        unlink(self->path);
    g_string_free(self->cell, true);
    g_free(self->path);
    g_free(self);
}

void sheet_set_column(sheet_t *self, size_t column, bool wide, bool numbers)
{
    lxw_format *format = wide ? self->wrapped : numbers ? self->number : self->text;
    worksheet_set_column(self->items, (lxw_col_t)column, (lxw_col_t)column, wide ? WIDE : NARROW,
                         format);
}

/* The library escapes control characters as _xHHHH_, but neither that form itself nor the two
 * characters that XML lacks. An apostrophe that readers would take off is doubled. */
static const char *escaped(sheet_t *self, const char *text)
{
    GString *out = g_string_assign(self->cell, csv_cell_is_guarded(text, strlen(text)) ? "'" : "");
    for (const char *at = text; *at; at++) {
        bool lookalike =
            at[0] == '_' && at[1] == 'x' && strspn(at + 2, "0123456789ABCDEFabcdef") == 4;
        gunichar c = *at == '\xef' ? g_utf8_get_char(at) : 0;
        if (lookalike || c == 0xfffe || c == 0xffff) {
            g_string_append_printf(out, "_x%04X_", lookalike ? '_' : c);
            at = g_utf8_next_char(at) - 1;
        } else {
            g_string_append_c(out, *at);
        }
    }
    return out->str;
}

static int add_cell(sheet_t *self, lxw_col_t column, const sheet_cell_t *cell, err_t *err)
{
    const char *text = escaped(self, cell->text);
    if (self->cell->len > MAX_CELL && g_utf8_strlen(text, -1) > MAX_CELL)
        return err_set(err, ERR_LIMIT,
                       "a spreadsheet's cell holds %d characters, and \"%.*s...\" has more; write "
                       "CSV or JSON Lines",
                       MAX_CELL, (int)(g_utf8_offset_to_pointer(text, 30) - text), text);
    lxw_error failure = LXW_NO_ERROR;
    if (cell->number)
        failure = worksheet_write_number(self->items, self->n_rows, column,
                                         g_ascii_strtod(text, NULL), self->number);
    else if (*text)
        failure = worksheet_write_string(self->items, self->n_rows, column, text,
                                         self->n_rows ? NULL : self->header);
    return failure
               ? err_set(err, ERR_SYSTEM, "cannot write the workbook: %s", lxw_strerror(failure))
               : 0;
}

int sheet_add_row(sheet_t *self, const sheet_cell_t *cells, size_t n, err_t *err)
{
    if (self->n_rows == LXW_ROW_MAX)
        return err_set(err, ERR_LIMIT, "a spreadsheet holds %d rows; write CSV or JSON Lines",
                       LXW_ROW_MAX);
    for (size_t i = 0; i < n; i++)
        if (add_cell(self, (lxw_col_t)i, &cells[i], err) < 0)
            return -1;
    self->n_rows++;
    return 0;
}

/* The values in quotes, or else the range of a hidden sheet that has them. Caller frees. */
static char *list_formula(sheet_t *self, const strings_t *values)
{
    g_autoptr(GString) list = g_string_new("");
    bool plain = true;
    for (size_t i = 0; i < values->n; i++) {
        span_t value = span_of(strings_get(values, i));
        plain &= span_find_special(value, value.bytes, ',', '"') == span_end(value) &&
                 !strchr("=+-@'", *value.bytes) && !strstr(value.bytes, "\xef\xbf");
        span_append(g_string_append(list, i ? "," : ""), value);
    }
    if (plain && list->len <= MAX_INLINE_LIST)
        return g_strconcat("\"", list->str, "\"", NULL);
    lxw_worksheet *sheet = workbook_add_worksheet(self->workbook, "classes");
    if (!sheet)
        return NULL;
    worksheet_hide(sheet);
    for (size_t i = 0; i < values->n; i++)
        worksheet_write_string(sheet, (lxw_row_t)i, 0, escaped(self, strings_get(values, i)),
                               self->text);
    return g_strdup_printf("=classes!$A$1:$A$%zu", values->n);
}

void sheet_offer(sheet_t *self, const sheet_choices_t *choices)
{
    if (self->n_rows < 2 || (choices->values && !choices->values->n))
        return;
    g_autofree char *formula =
        choices->values ? list_formula(self, choices->values)
                        : g_strdup_printf("=$A2:$%c2", (char)('A' + choices->n_of_row - 1));
    lxw_data_validation validation = {
        .validate = LXW_VALIDATION_TYPE_LIST_FORMULA,
        .value_formula = formula,
        .input_message = (char *)choices->advice,
        .show_error = choices->advice ? LXW_VALIDATION_OFF : LXW_VALIDATION_ON,
        .error_type = LXW_VALIDATION_ERROR_TYPE_WARNING,
        .error_message = (char *)"This is not in the list. Keep it?",
    };
    lxw_col_t column = (lxw_col_t)choices->column;
    if (formula)
        worksheet_data_validation_range(self->items, 1, column, self->n_rows - 1, column,
                                        &validation);
}

int sheet_finish(sheet_t *self, FILE *out, err_t *err)
{
    lxw_error failure = workbook_close(g_steal_pointer(&self->workbook));
    if (failure)
        return err_set(err, ERR_SYSTEM, "cannot write the workbook in %s: %s", g_get_tmp_dir(),
                       lxw_strerror(failure));
    FILE *written = fopen(self->path, "rbe");
    if (!written)
        return file_error(err, "read", self->path);
    char block[1 << 16];
    while (!feof(written) && !ferror(written))
        fwrite(block, 1, fread(block, 1, sizeof block, written), out);
    int rc = ferror(written) ? file_error(err, "read", self->path) : 0;
    fclose(written);
    return rc == 0 && ferror(out) ? file_error(err, "write", "the output") : rc;
}
