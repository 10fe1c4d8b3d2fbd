/* Keyword seeds: "CLASS=word,word,..." finds the first items of a class. */
#pragma once

#include "cartography/round/strategy.h"

/* Fails with ERR_USAGE unless each of the spec's keywords has that form. */
int keywords_check(const round_spec_t *spec, err_t *err);
/* The first class that has keywords and no label yet, or NULL. Caller frees. */
char *keywords_missing_class(const round_spec_t *spec, const targets_t *targets);
