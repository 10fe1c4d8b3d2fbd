#include "sampler/studies/reviews/formats/xml.h"

#include <libxml/HTMLparser.h>
#include <libxml/parser.h>

#define INLINE_MARKUP                                                                             \
    "b|bold|email|ext-link|hi|i|inline-formula|italic|mi|mn|mo|monospace|mrow|msub|msubsup|msup|" \
    "named-content|ref|roman|rs|sc|strike|styled-content|sub|sup|underline|uri|xref"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlParserCtxt, xmlFreeParserCtxt)

#if LIBXML_VERSION >= 21200
typedef const xmlError xml_error_t;
#else
typedef xmlError xml_error_t;
#endif

static void keep_first_error(void *context, xml_error_t *error)
{
    err_t *err = ((xmlParserCtxt *)context)->_private;
    if (err->code || error->level != XML_ERR_FATAL)
        return;
    g_autofree char *reason = prose_line(error->message && g_utf8_validate(error->message, -1, NULL)
                                             ? error->message
                                             : "unreadable bytes");
    err_set(err, ERR_INPUT, "line %d is not well-formed XML: %s", error->line, reason);
}

xmlDoc *xml_parse(const char *bytes, size_t size, const char *encoding, err_t *err)
{
    err_t failure = {0};
    g_autoptr(xmlParserCtxt) parser = xmlNewParserCtxt();
    parser->_private = &failure;
    parser->sax->serror = keep_first_error;
    xmlDoc *document = xmlCtxtReadMemory(parser, bytes, (int)size, NULL, encoding,
                                         XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_NOERROR |
                                             XML_PARSE_NOWARNING);
    if (!document)
        err_set(err, ERR_INPUT, "%s", failure.code ? failure.message : "it holds no XML");
    return document;
}

static bool is_among(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at += length)
        if ((at == list || at[-1] == '|') && (!at[length] || at[length] == '|'))
            return true;
    return false;
}

bool xml_is(const xmlNode *node, const char *names)
{
    return node && names && node->type == XML_ELEMENT_NODE &&
           is_among((const char *)node->name, names);
}

const xmlNode *xml_child(const xmlNode *node, const char *path)
{
    size_t length = strcspn(path, "/");
    g_autofree char *name = g_strndup(path, length);
    for_each_child (child, node) {
        if (xml_is(child, name))
            return path[length] ? xml_child(child, path + length + 1) : child;
    }
    return NULL;
}

const xmlNode *xml_find(const xmlNode *node, const char *names)
{
    for_each_child (child, node) {
        const xmlNode *found = xml_is(child, names) ? child : xml_find(child, names);
        if (found)
            return found;
    }
    return NULL;
}

/* xmlGetProp would expand entities. */
const char *xml_attribute(const xmlNode *node, const char *name)
{
    for (const xmlAttr *attribute = node ? node->properties : NULL; attribute;
         attribute = attribute->next)
        if (g_str_equal((const char *)attribute->name, name) && attribute->children &&
            attribute->children->type == XML_TEXT_NODE)
            return (const char *)attribute->children->content;
    return NULL;
}

bool xml_attribute_is(const xmlNode *node, const char *name, const char *values)
{
    const char *value = xml_attribute(node, name);
    return value && is_among(value, values);
}

/* JATS's DTD, which is not loaded, names characters as HTML does. Others stay as written. */
static void append_entity(GString *out, const xmlChar *name)
{
    const htmlEntityDesc *character = htmlEntityLookup(name);
    if (character)
        g_string_append_unichar(out, character->value);
    else
        g_string_append_printf(out, "&%s;", name);
}

static void append_text(GString *out, const xmlNode *node, const char *except)
{
    for (const xmlNode *child = node ? node->children : NULL; child; child = child->next) {
        if (child->type == XML_TEXT_NODE) {
            g_string_append(out, (const char *)child->content);
        } else if (child->type == XML_ENTITY_REF_NODE) {
            append_entity(out, child->name);
        } else if (child->type == XML_ELEMENT_NODE) {
            const char *gap = xml_is(child, INLINE_MARKUP) ? "" : " ";
            g_string_append(out, gap);
            if (!xml_is(child, except) && !xml_is(child, "tex-math|annotation"))
                append_text(out, child, except);
            g_string_append(out, gap);
        }
    }
}

char *xml_text(const xmlNode *node, const char *except)
{
    g_autoptr(GString) text = g_string_new("");
    append_text(text, node, except);
    return prose_line(text->str);
}

xml_graph_t xml_graph_start(document_t *document)
{
    return (xml_graph_t){document, g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new()};
}

static void note_references(xml_graph_t *self, node_t *node, const xmlNode *content,
                            const char *except)
{
    for_each_child (child, content) {
        const char *ids = xml_attribute(child, xml_is(child, "xref") ? "rid" : "target");
        if (ids && xml_is(child, "xref|ref")) {
            g_ptr_array_add(self->references, node);
            g_ptr_array_add(self->references, (void *)ids);
        } else if (!xml_is(child, except)) {
            note_references(self, node, child, except);
        }
    }
}

node_t *xml_graph_add(xml_graph_t *self, const xmlNode *element, node_type_t type,
                      const xmlNode *content, const char *except, const node_t *parent)
{
    g_autofree char *text = xml_text(content, except);
    if (type == NODE_PARAGRAPH && !*text)
        return NULL;
    node_t *node = document_add(self->document, NULL, type, text, parent);
    const char *id = xml_attribute(element, "id");
    node_set_meta(node, "id", id);
    if (id)
        g_hash_table_insert(self->targets, (void *)id, node);
    note_references(self, node, content, except);
    return node;
}

void xml_graph_finish(xml_graph_t *self)
{
    for (size_t i = 0; i < self->references->len; i += 2) {
        const node_t *from = self->references->pdata[i];
        g_auto(GStrv) ids = g_strsplit_set(self->references->pdata[i + 1], " #", -1);
        for (char **id = ids; *id; id++) {
            const node_t *to = g_hash_table_lookup(self->targets, *id);
            if (to)
                document_link(self->document, from->id, to->id);
        }
    }
    g_hash_table_unref(self->targets);
    g_ptr_array_unref(self->references);
}
