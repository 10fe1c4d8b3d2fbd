#include "sampler/studies/reviews/links/link.h"

const char *link_type_name(link_type_t type)
{
    static const char *const names[N_LINK_TYPES] = {
        "fig-ix",   "table-ix", "box-ix", "formula",   "ref-ix", "sec-ix",
        "sec-name", "page",     "line",   "paragraph", "quote",
    };
    return names[type];
}
