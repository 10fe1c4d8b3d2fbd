/* The parts of an xlsx file that its sheets share. */
#pragma once

#include "cartography/base/strings.h"
#include "sampler/formats/parse/xml_part.h"

#define WORKBOOK_PART "xl/workbook.xml"

typedef struct {
    archive_t *archive;
    strings_t *sheet_names, *sheet_parts; /* of the visible sheets */
    FILE *shared_strings;  /* most of the workbook's text, so it stays out of memory */
    GArray *shared_starts; /* of size_t: where each starts, and where the last ends */
    GByteArray *style_is_date;
    bool from_1904;
} workbook_t;

/* Borrows the source. */
workbook_t *workbook_open(const source_t *source, err_t *err);
void workbook_destroy(workbook_t **self_p);

/* False where there is no such string. */
bool workbook_append_shared(const workbook_t *self, size_t index, GString *out);
/* Appends the text of the current <si> or <is> element. */
void workbook_append_string(xml_part_t *part, GString *out);
/* Appends a cell's number in its shortest form, or in ISO form if its style makes it a date. */
void workbook_append_number(const workbook_t *self, const char *number, size_t style, GString *out);
