#include "sampler/studies/reviews/formats/docx.h"

#include "sampler/formats/file.h"
#include "sampler/studies/reviews/formats/xml.h"

#include <zip.h>

enum {
    DOCX_MAX_BYTES = 64 << 20 /* of the file, and of its body once inflated */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

static GBytes *read_body(GBytes *file, err_t *err)
{
    static const char name[] = "word/document.xml";
    zip_source_t *source =
        zip_source_buffer_create(g_bytes_get_data(file, NULL), g_bytes_get_size(file), 0, NULL);
    g_autoptr(zip_t) archive = source ? zip_open_from_source(source, ZIP_RDONLY, NULL) : NULL;
    if (!archive)
        zip_source_free(source);
    g_autoptr(zip_file_t) member = archive ? zip_fopen(archive, name, 0) : NULL;
    zip_stat_t status;
    if (!member || zip_stat(archive, name, 0, &status) < 0) {
        err_set(err, ERR_INPUT, "not a Word document, or one with a password");
        return NULL;
    }
    if (status.size > DOCX_MAX_BYTES) {
        err_set(err, ERR_LIMIT, "its text takes more than %d MiB", DOCX_MAX_BYTES >> 20);
        return NULL;
    }
    g_autofree char *body = g_malloc(status.size + 1);
    if (zip_fread(member, body, status.size + 1) != (zip_int64_t)status.size) {
        err_set(err, ERR_INPUT, "the Word document is damaged");
        return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&body), status.size);
}

/* Text is in <t>. What tracked changes deleted is in <delText>, or was moved from <moveFrom>. */
static void append_text(GString *out, const xmlNode *element)
{
    for_each_child (child, element) {
        if (xml_is(child, "t") && child->children && child->children->type == XML_TEXT_NODE)
            g_string_append(out, (const char *)child->children->content);
        else if (xml_is(child, "tab|br|cr"))
            g_string_append_c(out, xml_is(child, "tab") ? ' ' : '\n');
        else if (!xml_is(child, "pPr|moveFrom|Fallback"))
            append_text(out, child);
        if (xml_is(child, "p"))
            g_string_append(out, "\n\n");
    }
}

char *docx_read(const char *path, err_t *err)
{
    g_autoptr(GBytes) file = file_read(path, DOCX_MAX_BYTES, err);
    if (!file)
        return NULL;
    g_autoptr(GBytes) body = read_body(file, err);
    g_autoptr(xmlDoc) document =
        body ? xml_parse(g_bytes_get_data(body, NULL), g_bytes_get_size(body), NULL, err) : NULL;
    if (!document) {
        err_prefix(err, "%s", path);
        return NULL;
    }
    GString *text = g_string_new("");
    append_text(text, xmlDocGetRootElement(document));
    return g_string_free(text, false);
}
