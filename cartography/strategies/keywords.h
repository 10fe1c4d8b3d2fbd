/* Keyword seeds: "CLASS=word,word,..." finds the first items of a class. */
#pragma once

#include "cartography/strategies/strategy.h"

/* These work beside any strategy, since `keywords` stands in while one of their classes is missing.
 */
#define KEYWORDS_OPTIONS                                                                 \
    {                                                                                    \
        "keywords", PARAM_STRINGS, "CLASS=WORD,...",                                     \
            "Until the class has a label, pick texts with these words; may be repeated", \
            .max = ROUND_MAX_KEYWORDS, OPTION_FIELD(keywords)                            \
    }

/* Fails with ERR_USAGE unless each of the spec's keywords has that form. */
int keywords_check(const round_spec_t *spec, err_t *err);
/* The first class that has keywords and no label yet, or NULL. Caller frees. */
char *keywords_missing_class(const round_spec_t *spec, const targets_t *targets);
