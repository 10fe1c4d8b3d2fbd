/* The parts of an xlsx file that its sheets share. */
#pragma once

#include "cartography/base/strings.h"
#include "sampler/formats/parse/xml_part.h"

#define WORKBOOK_PART "xl/workbook.xml"

typedef struct {
    archive_t *archive;
    strings_t *sheet_names, *sheet_parts; /* of the visible sheets */
    strings_t *shared_strings;
    GByteArray *style_is_date;
    bool from_1904;
} workbook_t;

/* Borrows the source. */
workbook_t *workbook_open(const source_t *source, err_t *err);
void workbook_destroy(workbook_t **self_p);

/* Appends the text of the current <si> or <is> element. */
void workbook_append_string(xml_part_t *part, GString *out);
/* Appends a cell's number in its shortest form, or in ISO form if its style makes it a date. */
void workbook_append_number(const workbook_t *self, const char *number, size_t style, GString *out);
