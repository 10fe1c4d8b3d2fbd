/* What an encoder reads for a class. */
#pragma once

#include "cartography/base/base.h"

/* "card_arrival" and "CardArrival" as words, then the description, which may be NULL or empty.
 * Both are UTF-8. Caller frees. */
char *class_phrase(const char *name, const char *description);
