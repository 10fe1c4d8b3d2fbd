/* The sub-articles of JATS: referees' reports, and letters that quote several of them. */
#pragma once

#include "sampler/studies/reviews/corpus/version.h"
#include "sampler/studies/reviews/formats/xml.h"

/* Appends a version for each, of the same paper as `own`. */
void jats_read_reviews(const xmlNode *article, version_t *own, GPtrArray *versions);

/* From the front matter of an article or a sub-article: a new string or NULL, and a new array. */
char *jats_license(const xmlNode *front);
json_t *jats_people(const xmlNode *front);
