/* One label for a text that was labeled several times. */
#pragma once

#include "cartography/learn/examples.h"

/* One example for each fingerprint, with the most frequent class, the classes that most gave, or
 * the mean score. Texts whose labels tie are left out, and counted. */
examples_t *consensus_of_duplicates(const examples_t *votes, size_t *ties);
