/* Whether a numbered part that was not found is known to be absent. Parsers lose labels, files
 * lack line numbers and appendices, and reviews speak of other papers' tables, so mostly it is not.
 */
#pragma once

#include "sampler/studies/reviews/corpus/document.h"

/* What a paper shows of one kind of part, such as its figures. */
typedef struct {
    long highest;    /* of the plain numbers that its parts have, or that its text mentions */
    bool any;        /* whether one has a number */
    bool unnumbered; /* whether one has none, and so might be the one that is meant */
} numbering_t;

/* `always_shown` says that a paper without any would have none: true of figures, but not of lines.
 */
bool numbering_excludes(const numbering_t *self, const char *number, bool always_shown);

/* Whether the document has paragraphs beyond its abstract. */
bool document_has_body(const document_t *document);
/* Whether the mention from `start` to `end` is of another work, as in "Table 4 of Rao et al.". */
bool mention_is_foreign(const char *sentence, size_t start, size_t end);
