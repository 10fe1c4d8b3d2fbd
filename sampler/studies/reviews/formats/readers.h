/* The reader of each format. Each appends what it finds to `versions`, a list from versions_new.
 * `name` is the file's without its extensions: a paper's id where the content has none. */
#pragma once

#include "cartography/base/strings.h"
#include "sampler/formats/read_options.h"
#include "sampler/studies/reviews/corpus/version.h"

#include <libxml/tree.h>

typedef struct {
    /* Of tables. Its encoding is also that of JSON and plain text, and its `text` names a column
     * that is read first. */
    read_options_t table;
    const char *score_field;   /* holds the overall score; NULL to find it */
    const json_t *score_words; /* an object from form_keys to numbers, or NULL */
    /* For reading all that the authors would: editors' texts and repeated rows are kept, and to
     * find no review is no error. */
    bool every_text;
    /* Where set, gets the files of a folder that are of no corpus format, for the caller to load.
     */
    strings_t *other_files;
} corpus_options_t;

/* Kinds of aside. Only the first has its text read. */
#define ASIDE_EDITORS "meta-reviews and editors' letters"
#define ASIDE_COMMENTS "comments and replies"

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

extern const json_reader_t itg_reader, peerread_reader, science_parse_reader, openreview_reader,
    disapere_reader;

/* The root of an XML document. */
void jats_read(const xmlNode *article, const char *name, GPtrArray *versions);
void tei_read(const xmlNode *tei, const char *name, GPtrArray *versions);

/* A review in each row. `content` is as for the item reader, and may be NULL. */
int review_table_read(const char *path, GBytes *content, const corpus_options_t *options,
                      GPtrArray *versions, strings_t *notes, err_t *err);
