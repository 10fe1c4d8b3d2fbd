#include "tests/support/reading.h"

#include "sampler/formats/label.h"

#include <zip.h>

const char *items_shown(const items_t *items)
{
    GString *out = g_string_new("");
    for (size_t i = 0; i < items->n; i++) {
        item_t item = items_get(items, i);
        bool made = *item.id == 't' && strspn(item.id + 1, "0123456789abcdef") == 16;
        bool none = g_str_equal(item.label, LABEL_NONE);
        g_autofree char *label =
            none ? g_strdup("[]") : g_strdelimit(g_strdup(item.label), LABEL_SEPARATOR, '+');
        g_string_append_printf(out, "%s%s|%s|%s%s|%s|%s", made ? "#" : "",
                               made ? item.id + 17 : item.id, item.text, label,
                               item.inherited ? "*" : "", item.metadata, item.annotator);
        while (g_str_has_suffix(out->str + out->len - 1, "|"))
            g_string_truncate(out, out->len - 1);
        g_string_append_c(out, '\n');
    }
    return test_keep(g_string_free(out, false));
}

static const char *as_lines(const strings_t *notes)
{
    GString *out = g_string_new("");
    for (size_t i = 0; i < notes->n; i++)
        g_string_append_printf(out, "%s\n", strings_get(notes, i));
    return test_keep(g_string_free(out, false));
}

reading_t reading_of_path(const char *path, read_options_t options)
{
    reading_t result = {0};
    OWNED(strings) *notes = strings_new();
    err_t err;
    OWNED(items) *items = items_read(path, &options, notes, &err);
    if (!items)
        result.err = err;
    result.rows = items ? items_shown(items) : "";
    result.n = items ? items->n : 0;
    result.notes = as_lines(notes);
    return result;
}

reading_t reading_of_bytes(const char *name, const void *bytes, size_t size, read_options_t options)
{
    g_autoptr(GBytes) content = g_bytes_new_static(bytes, size);
    options.content = content;
    return reading_of_path(name, options);
}

writing_t writing_of(const items_t *items, write_options_t options)
{
    FILE *out = fopen("written", "wbe");
    err_t err;
    OWNED(writer) *writer = writer_open(out, &options, &err);
    bool written =
        writer && writer_add_items(writer, items, &err) == 0 && writer_finish(writer, &err) == 0;
    fclose(out);
    ck_assert_msg(written, "%s", err.message);
    return (writing_t){read_file("written"), as_lines(writer_notes(writer))};
}

const char *zip_write(const char *path, const char *const *members)
{
    zip_t *zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    for (; *members; members += 2)
        zip_file_add(zip, members[0], zip_source_buffer(zip, members[1], strlen(members[1]), 0), 0);
    ck_assert_int_eq(zip_close(zip), 0);
    return path;
}

const char *xlsx_write(const char *path, const char *rows, const char *shared_strings)
{
    const char *members[] = {
        "xl/workbook.xml",
        "<workbook><sheets><sheet name='Data' id='a'/></sheets></workbook>",
        "xl/_rels/workbook.xml.rels",
        ("<Relationships><Relationship Id='a' Target='sheet.xml'/>"
         "<Relationship Type='/sharedStrings' Target='/xl/strings.xml'/>"
         "<Relationship Type='/styles' Target='styles.xml'/></Relationships>"),
        "xl/styles.xml",
        "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='14'/></cellXfs></styleSheet>",
        "xl/sheet.xml",
        test_keep(g_strconcat("<worksheet><sheetData>", rows, "</sheetData></worksheet>", NULL)),
        "xl/strings.xml",
        test_keep(g_strconcat("<sst>", shared_strings, "</sst>", NULL)),
        NULL,
    };
    return zip_write(path, members);
}
