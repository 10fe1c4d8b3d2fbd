/* The files that moderation writes: a page for the chair, and a pool for the chair's verdicts. */
#pragma once

#include "sampler/formats/write/writer.h"
#include "sampler/report/page.h"
#include "sampler/studies/reviews/moderation/findings.h"

page_t *findings_page(const findings_t *self);

/* The flagged sentences, the worst first, then the nearest misses: half as many, and at least 20.
 * From verdicts on flags alone the model would learn only to flag less. What already has a verdict
 * is left out, and so are reviewers' names. Sets `*count`. */
int findings_write_pool(const findings_t *self, writer_t *writer, size_t *count, err_t *err);
