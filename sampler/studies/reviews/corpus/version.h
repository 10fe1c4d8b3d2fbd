/* One version of a paper, with the reviews of it. Readers make these, and a corpus joins them. */
#pragma once

#include "sampler/studies/reviews/corpus/document.h"
#include "sampler/studies/reviews/corpus/review.h"

enum {
    VERSION_MAX = 999
};

typedef enum {
    DECISION_UNKNOWN,
    DECISION_REJECTED,
    DECISION_ACCEPTED,
} decision_t;

typedef struct {
    char *paper;                      /* the paper's id */
    unsigned number;                  /* from 1 */
    char *source;                     /* the file or folder that it came from */
    char *title, *abstract, *license; /* NULL where unknown; in a corpus the first two never are */
    json_t *meta, *paper_meta;        /* objects; `meta` has the authors */
    decision_t decision;
    document_t *document; /* in a corpus never NULL: at least the title and the abstract */
    bool full_text;       /* whether a file held the document */
    GPtrArray *reviews;
} version_t;

/* Appends a new version to a list from versions_new, which owns it. */
version_t *version_add(GPtrArray *versions, const char *paper, unsigned number);
GPtrArray *versions_new(void);
void version_destroy(version_t **self_p);

/* Gives the version an empty document for its full text. */
document_t *version_start_document(version_t *self);
review_t *version_add_review(version_t *self, const char *id);

/* What is no review but stands among them. `kind` is a static plural, such as "comments". */
review_t *version_add_aside(version_t *self, const char *id, const char *kind);

static inline review_t *version_review(const version_t *self, size_t i)
{
    return self->reviews->pdata[i];
}

/* The id of one of its reviews or nodes, made unique in the corpus: PAPER_vN_ID. Caller frees. */
char *version_qualify(const version_t *self, const char *id);

/* Moves over what `other`, the same version from another file, adds. Fails where they clash. */
int version_merge(version_t *self, version_t *other, err_t *err);
/* Fills in the title, the abstract and the document from each other, drops reviews that are empty
 * or there twice, and splits what came without sentences. */
int version_complete(version_t *self, err_t *err);
