/* What the readers refuse, with ERR_LIMIT. docs/formats.md states the same figures. */
#pragma once

enum {
    FORMAT_MAX_TEXT = 1 << 20,         /* bytes in an item's text, and in its metadata */
    FORMAT_MAX_NAME = 1024,            /* bytes in an id, a class name or a column name */
    FORMAT_MAX_LINE = 16 << 20,        /* bytes in a line, a table row or an array element */
    FORMAT_MAX_DOCUMENT = 1 << 30,     /* bytes in a JSON object that holds all the rows */
    FORMAT_MAX_VOTES = 64 << 20,       /* bytes in the items that one row of votes becomes */
    FORMAT_MAX_NESTING = 64,           /* of JSON arrays and objects */
    FORMAT_MAX_COLUMNS = 16384,        /* as many as a spreadsheet has */
    FORMAT_MAX_CLASSES = 4096,         /* distinct labels that are not numbers */
    FORMAT_MAX_INFLATION = 100,        /* times the compressed size, */
    FORMAT_FREE_INFLATION = 256 << 20, /* once past this many bytes */
};
