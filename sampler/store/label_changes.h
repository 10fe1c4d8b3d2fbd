/* What tells one moment's labels from another's, so that a round reads and writes only that.
 *
 * Changes are strings, a group's number and its answer in turn: "=" and its label, "=" alone for a
 * tie, "s" where it is skipped, and "-" for none. Of two for one group, the later holds. */
#pragma once

#include "sampler/store/labels.h"

strings_t *labels_difference(const labels_t *before, const labels_t *after);
/* A copy of `before` with the changes made. */
labels_t *labels_changed(const labels_t *before, const strings_t *changes);
