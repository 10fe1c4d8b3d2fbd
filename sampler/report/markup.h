/* Users' text in HTML and SVG. */
#pragma once

#include "cartography/base/base.h"

/* Appends valid UTF-8 `text`, escaped for an element or a quoted attribute. Characters that XML
 * forbids become U+FFFD. */
void markup_append_text(GString *out, const char *text);
/* The first `limit` characters of `text`, and an ellipsis if there were more. Caller frees. */
char *markup_shorten(const char *text, size_t limit);
