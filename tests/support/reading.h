/* Reads and writes items, for tests of the file formats. Results live until the test ends. */
#pragma once

#include "sampler/formats/read/reader.h"
#include "sampler/formats/write/writer.h"
#include "tests/support/test.h"

typedef struct {
    const char *rows;  /* a line for each item, as items_shown has them; "" on failure */
    const char *notes; /* a line each */
    size_t n;
    err_t err;
} reading_t;

/* "id|text|label|metadata|annotator" for each item, without empty fields at the end. A made id
 * shows as "#", several labels as "a+b", LABEL_NONE as "[]", and an inherited one as "a*". */
const char *items_shown(const items_t *items);

reading_t reading_of_path(const char *path, read_options_t options);
/* `name` hints at the format. */
reading_t reading_of_bytes(const char *name, const void *bytes, size_t size,
                           read_options_t options);
/* What follows `text` are the fields of read_options_t: READ("a.csv", "...", .text = "body"). */
#define READ(name, text, ...) \
    reading_of_bytes(name, text, strlen(text), (read_options_t){__VA_ARGS__})

#define assert_rows(reading, expected)                                 \
    do {                                                               \
        reading_t reading_ = (reading);                                \
        ck_assert_msg(!reading_.err.code, "%s", reading_.err.message); \
        ck_assert_str_eq(reading_.rows, expected);                     \
    } while (0)

#define assert_refused(reading, error_code, part)        \
    do {                                                 \
        reading_t reading_ = (reading);                  \
        assert_contains(reading_.err.message, part);     \
        ck_assert_int_eq(reading_.err.code, error_code); \
    } while (0)

typedef struct {
    const char *text, *notes;
} writing_t;

/* Fails the test where the writer fails. */
writing_t writing_of(const items_t *items, write_options_t options);

/* A zip of members given as name, content, name, content..., NULL. Returns `path`. */
const char *zip_write(const char *path, const char *const *members);
/* A workbook of one sheet, from what <sheetData> and <sst> hold. Style 1 is a date. */
const char *xlsx_write(const char *path, const char *rows, const char *shared_strings);
