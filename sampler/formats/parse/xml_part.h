/* One XML member of a zip file, read an element at a time. */
#pragma once

#include "sampler/formats/parse/archive.h"

#include <libxml/xmlreader.h>

typedef struct {
    source_t *source;
    xmlTextReader *reader;
    bool failed; /* from then on there are no more elements */
} xml_part_t;

xml_part_t *xml_part_open(archive_t *archive, const char *member, err_t *err);
void xml_part_destroy(xml_part_t **self_p);
void xml_part_rewind(xml_part_t *self);

/* The depth to give to xml_part_next for what is inside the current element. */
int xml_part_enter(const xml_part_t *self);
/* Moves to the next element, however deep, within the one that was entered; 0 enters the file. */
bool xml_part_next(xml_part_t *self, int within);
bool xml_part_is(const xml_part_t *self, const char *local_name);
/* NULL if absent. Lasts until the next call. */
const char *xml_part_attribute(xml_part_t *self, const char *local_name);
/* Appends the text inside the current element, and moves to its end. */
void xml_part_append_text(xml_part_t *self, GString *out);
int xml_part_check(const xml_part_t *self, err_t *err);
