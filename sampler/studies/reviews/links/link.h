/* An explicit link: where a review names a part of the paper, and which part that is. */
#pragma once

#include "sampler/studies/reviews/corpus/version.h"

typedef enum {
    LINK_FIGURE,
    LINK_TABLE,
    LINK_BOX, /* also an algorithm or a listing */
    LINK_FORMULA,
    LINK_REFERENCE,
    LINK_SECTION_NUMBER,
    LINK_SECTION_NAME,
    LINK_PAGE,
    LINK_LINE,
    LINK_PARAGRAPH,
    LINK_QUOTE,
    N_LINK_TYPES
} link_type_t;

/* As F1000RD and NLPeer spell it, such as "fig-ix". */
const char *link_type_name(link_type_t type);

/* Borrows from the review and the paper. */
typedef struct {
    link_type_t type;
    const review_field_t *field;
    const passage_t *sentence;
    size_t start, end;  /* the mention, in the field's text */
    const node_t *node; /* NULL where no such part was found */
    const char *target; /* the id of the node, or of its sentence or line */
    bool missing;       /* the paper is known to lack it, and not just this file of the paper */
} link_t;
