#include "sampler/formats/parse/workbook.h"

#include "sampler/formats/file_system.h"
#include "sampler/formats/json_text.h"
#include "sampler/formats/label.h"

#include <math.h>
#include <unistd.h>

/* The number formats that show a day without being defined in the file: Western, East Asian, Thai.
 */
#define BUILT_IN_DATES \
    "14 15 16 17 22 27 28 29 30 31 34 35 36 50 51 52 53 54 55 56 57 58 71 72 73 74 77 81"

typedef void element_fn(workbook_t *self, xml_part_t *part, GHashTable *table);

static int read_part(workbook_t *self, const char *member, element_fn *read, GHashTable *table,
                     err_t *err)
{
    if (!member)
        return 0;
    OWNED(xml_part) *part = xml_part_open(self->archive, member, err);
    if (!part)
        return -1;
    while (xml_part_next(part, 0))
        read(self, part, table);
    return xml_part_check(part, err);
}

/* Files each part under its id, and under the last word of its type, such as "/styles". */
static void read_relationship(workbook_t *self G_GNUC_UNUSED, xml_part_t *part, GHashTable *parts)
{
    const char *target = xml_part_attribute(part, "Target");
    if (!target)
        return;
    g_autofree char *path = g_canonicalize_filename(target, "/xl");
    const char *id = xml_part_attribute(part, "Id");
    if (id)
        g_hash_table_insert(parts, g_strdup(id), g_strdup(path + 1));
    const char *type = xml_part_attribute(part, "Type");
    if (type && strrchr(type, '/'))
        g_hash_table_insert(parts, g_strdup(strrchr(type, '/')), g_strdup(path + 1));
}

static void read_sheet_entry(workbook_t *self, xml_part_t *part, GHashTable *parts)
{
    const char *from_1904 = xml_part_attribute(part, "date1904");
    if (from_1904)
        self->from_1904 = *from_1904 == '1' || *from_1904 == 't';
    const char *state = xml_part_attribute(part, "state");
    if (!xml_part_is(part, "sheet") || (state && strcmp(state, "visible") != 0))
        return;
    const char *id = xml_part_attribute(part, "id");
    const char *member = id ? g_hash_table_lookup(parts, id) : NULL;
    const char *name = xml_part_attribute(part, "name");
    if (member && name) {
        strings_add(self->sheet_names, name);
        strings_add(self->sheet_parts, member);
    }
}

static void read_shared_string(workbook_t *self, xml_part_t *part, GHashTable *table G_GNUC_UNUSED)
{
    if (!xml_part_is(part, "si"))
        return;
    g_autoptr(GString) text = g_string_new("");
    workbook_append_string(part, text);
    fwrite(text->str, 1, text->len, self->shared_strings);
    size_t end =
        g_array_index(self->shared_starts, size_t, self->shared_starts->len - 1) + text->len;
    g_array_append_val(self->shared_starts, end);
}

bool workbook_append_shared(const workbook_t *self, size_t index, GString *out)
{
    if (index >= self->shared_starts->len - 1)
        return false;
    const size_t *start = &g_array_index(self->shared_starts, size_t, index);
    size_t held = out->len, length = start[1] - start[0];
    g_string_set_size(out, held + length);
    return pread(fileno(self->shared_strings), out->str + held, length, (off_t)*start) ==
           (ssize_t)length;
}

/* Whether a number format shows a day or a year, outside its literals and [colours]. */
static bool is_date_code(const char *code)
{
    for (const char *at = code; at && *at; at = at ? at + 1 : NULL) {
        if (*at == '"' || *at == '[')
            at = strchr(at + 1, *at == '[' ? ']' : '"');
        else if (*at == '\\' && at[1])
            at++;
        else if (strchr("dDyY", *at))
            return true;
    }
    return false;
}

static void read_style(workbook_t *self, xml_part_t *part, GHashTable *date_formats)
{
    if (xml_part_is(part, "numFmt") && is_date_code(xml_part_attribute(part, "formatCode"))) {
        const char *id = xml_part_attribute(part, "numFmtId");
        g_hash_table_add(date_formats, g_strdup(id ? id : ""));
    }
    if (!xml_part_is(part, "cellXfs"))
        return;
    for (int within = xml_part_enter(part); xml_part_next(part, within);) {
        if (!xml_part_is(part, "xf"))
            continue;
        const char *id = xml_part_attribute(part, "numFmtId");
        uint8_t is_date = id && (span_is_among(span_of(id), BUILT_IN_DATES) ||
                                 g_hash_table_contains(date_formats, id));
        g_byte_array_append(self->style_is_date, &is_date, 1);
    }
}

workbook_t *workbook_open(const source_t *source, err_t *err)
{
    OWNED(workbook) *self = g_new0(workbook_t, 1);
    self->sheet_names = strings_new();
    self->sheet_parts = strings_new();
    self->shared_starts = g_array_set_size(g_array_new(false, true, sizeof(size_t)), 1);
    self->style_is_date = g_byte_array_new();
    self->shared_strings = file_temporary(err);
    self->archive = self->shared_strings ? archive_open(source, err) : NULL;
    g_autoptr(GHashTable) parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) dates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!self->archive ||
        read_part(self, "xl/_rels/workbook.xml.rels", read_relationship, parts, err) < 0 ||
        read_part(self, WORKBOOK_PART, read_sheet_entry, parts, err) < 0 ||
        read_part(self, g_hash_table_lookup(parts, "/styles"), read_style, dates, err) < 0 ||
        read_part(self, g_hash_table_lookup(parts, "/sharedStrings"), read_shared_string, NULL,
                  err) < 0)
        return NULL;
    if (fflush(self->shared_strings) == 0 && !ferror(self->shared_strings))
        return g_steal_pointer(&self);
    file_error(err, "keep a temporary copy of", source->name);
    return NULL;
}

void workbook_destroy(workbook_t **self_p)
{
    workbook_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    archive_destroy(&self->archive);
    strings_destroy(&self->sheet_names);
    strings_destroy(&self->sheet_parts);
    if (self->shared_strings)
        fclose(self->shared_strings);
    g_array_unref(self->shared_starts);
    g_byte_array_unref(self->style_is_date);
    g_free(self);
}

/* Excel writes a character that XML would lose, such as CR, as _x000D_. */
static void unescape(GString *text, size_t from)
{
    char *out = text->str + from;
    for (const char *at = out; *at;) {
        bool escape = at[0] == '_' && at[1] == 'x' &&
                      strspn(at + 2, "0123456789ABCDEFabcdef") == 4 && at[6] == '_';
        gunichar c = escape ? (gunichar)strtoul(at + 2, NULL, 16) : 0;
        if (c && g_unichar_validate(c)) {
            out += g_unichar_to_utf8(c, out);
            at += strlen("_x000D_");
        } else {
            *out++ = *at++;
        }
    }
    g_string_truncate(text, (size_t)(out - text->str));
}

void workbook_append_string(xml_part_t *part, GString *out)
{
    size_t start = out->len;
    for (int within = xml_part_enter(part); xml_part_next(part, within);) {
        size_t length = out->len;
        bool phonetic = xml_part_is(part, "rPh");
        if (phonetic || xml_part_is(part, "t"))
            xml_part_append_text(part, out);
        if (phonetic)
            g_string_truncate(out, length);
    }
    unescape(out, start);
}

static bool append_date(const workbook_t *self, double days, GString *out)
{
    if (days < 0 || days > 2900000)
        return false;
    /* Excel counts a 29 February 1900 that never was. */
    double unix_epoch = self->from_1904 ? 24107 : days < 61 ? 25568 : 25569;
    int64_t seconds = llround((days - unix_epoch) * 86400);
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(seconds);
    g_autofree char *text = g_date_time_format(date, seconds % 86400 ? "%F %T" : "%F");
    g_string_append(out, text);
    return true;
}

void workbook_append_number(const workbook_t *self, const char *number, size_t style, GString *out)
{
    double value;
    bool numeric = label_score(number, &value);
    if (numeric && style < self->style_is_date->len && self->style_is_date->data[style] &&
        append_date(self, value, out))
        return;
    if (numeric && strpbrk(number, ".eE"))
        json_text_append_real(out, value);
    else
        g_string_append(out, number);
}
