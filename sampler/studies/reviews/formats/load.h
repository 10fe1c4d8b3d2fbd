/* Reads a corpus from a file or a folder, in any format of docs/reviews.md. */
#pragma once

#include "sampler/studies/reviews/corpus/corpus.h"
#include "sampler/studies/reviews/formats/readers.h"

/* "-" is stdin. Adds what was passed over to `notes`. Fails where there is no paper or review. */
review_corpus_t *review_corpus_load(const char *path, const corpus_options_t *options,
                                    strings_t *notes, err_t *err);
