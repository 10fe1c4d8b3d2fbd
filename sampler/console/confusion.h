/* Prints which class an evaluation takes for which. */
#pragma once

#include "cartography/model/evaluation.h"

#define CONFUSION_HELP "Show which class is taken for which instead"

/* JSON has a row of {truth, predicted, items} for each pair that occurs. People get a matrix, or
 * with many classes the mistakes, the commonest first. */
void confusion_print(bool json, const evaluation_t *evaluation, const strings_t *classes);
