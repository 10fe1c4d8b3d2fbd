/* The reader of each format. Each appends what it finds to `versions`, a list from versions_new.
 * `name` is the file's without its extensions: a paper's id where the content has none. */
#pragma once

#include "cartography/base/strings.h"
#include "sampler/studies/reviews/corpus/version.h"

#include <libxml/tree.h>

typedef struct {
    const char *encoding;    /* of JSON, tables and plain text; NULL for UTF-8 or a BOM */
    const char *text_column; /* of a table; NULL to find it */
} corpus_options_t;

/* A paper's folder. */
bool f1000rd_is_paper(const char *folder);
int f1000rd_read(const char *folder, GPtrArray *versions, err_t *err);
bool nlpeer_is_paper(const char *folder);
int nlpeer_read(const char *folder, GPtrArray *versions, err_t *err);

/* A JSON value. */
typedef struct {
    bool (*recognizes)(const json_t *value);
    int (*read)(const json_t *value, const char *name, GPtrArray *versions, err_t *err);
} json_reader_t;

extern const json_reader_t itg_reader, peerread_reader, science_parse_reader, openreview_reader;

/* The root of an XML document. */
void jats_read(const xmlNode *article, const char *name, GPtrArray *versions);
void tei_read(const xmlNode *tei, const char *name, GPtrArray *versions);

/* A review in each row. `content` is as for the item reader, and may be NULL. */
int review_table_read(const char *path, GBytes *content, const corpus_options_t *options,
                      GPtrArray *versions, strings_t *notes, err_t *err);
