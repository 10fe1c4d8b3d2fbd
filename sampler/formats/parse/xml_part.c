#include "sampler/formats/parse/xml_part.h"

#include "sampler/formats/limits.h"

#include <unistd.h>

enum {
    EMPTY_ELEMENT = -1
};

void xml_part_rewind(xml_part_t *self)
{
    xmlFreeTextReader(self->reader);
    lseek(self->source->fd, 0, SEEK_SET);
    int flags = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_COMPACT;
    self->reader = xmlReaderForFd(self->source->fd, NULL, NULL, flags);
    self->failed = !self->reader;
}

xml_part_t *xml_part_open(archive_t *archive, const char *member, err_t *err)
{
    source_t *source = archive_extract(archive, member, err);
    if (!source)
        return NULL;
    xml_part_t *self = g_new0(xml_part_t, 1);
    self->source = source;
    xmlInitParser();
    xml_part_rewind(self);
    return self;
}

void xml_part_destroy(xml_part_t **self_p)
{
    xml_part_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    xmlFreeTextReader(self->reader);
    source_destroy(&self->source);
    g_free(self);
}

int xml_part_enter(const xml_part_t *self)
{
    return xmlTextReaderIsEmptyElement(self->reader) ? EMPTY_ELEMENT
                                                     : xmlTextReaderDepth(self->reader) + 1;
}

static bool next_node(xml_part_t *self, int within)
{
    if (self->failed || within == EMPTY_ELEMENT)
        return false;
    int status = xmlTextReaderRead(self->reader);
    /* A workbook has no use for a document type, and so none for entities. */
    self->failed =
        status < 0 || xmlTextReaderNodeType(self->reader) == XML_READER_TYPE_DOCUMENT_TYPE;
    return status > 0 && !self->failed && xmlTextReaderDepth(self->reader) >= within;
}

bool xml_part_next(xml_part_t *self, int within)
{
    while (next_node(self, within))
        if (xmlTextReaderNodeType(self->reader) == XML_READER_TYPE_ELEMENT)
            return true;
    return false;
}

bool xml_part_is(const xml_part_t *self, const char *local_name)
{
    return g_strcmp0((const char *)xmlTextReaderConstLocalName(self->reader), local_name) == 0;
}

const char *xml_part_attribute(xml_part_t *self, const char *local_name)
{
    const xmlChar *value = NULL;
    while (!value && xmlTextReaderMoveToNextAttribute(self->reader) == 1)
        if (xml_part_is(self, local_name) && !xmlTextReaderIsNamespaceDecl(self->reader))
            value = xmlTextReaderConstValue(self->reader);
    xmlTextReaderMoveToElement(self->reader);
    return (const char *)value;
}

void xml_part_append_text(xml_part_t *self, GString *out)
{
    for (int within = xml_part_enter(self); next_node(self, within);) {
        const xmlChar *text = xmlTextReaderConstValue(self->reader);
        if (text && xmlTextReaderNodeType(self->reader) != XML_READER_TYPE_COMMENT)
            g_string_append(out, (const char *)text);
        self->failed |= out->len > FORMAT_MAX_LINE;
    }
}

int xml_part_check(const xml_part_t *self, err_t *err)
{
    if (!self->failed)
        return 0;
    return err_set(err, ERR_INPUT, "%s is not valid spreadsheet XML, or has a row past %d MiB",
                   self->source->name, FORMAT_MAX_LINE >> 20);
}
