/* What the commands of this study share: how they open a corpus, and save a page. */
#pragma once

#include "sampler/console/command.h"
#include "sampler/report/page.h"
#include "sampler/studies/reviews/corpus/corpus.h"

#define CORPUS_HELP                                                                                \
    "A CORPUS is a folder in the layout of NLPeer or F1000RD; ITG, JATS, GROBID TEI, PeerRead or " \
    "OpenReview files, alone or in a folder; a table with a review in each row; or one review as " \
    "plain text."

/* --text, --encoding and --scale. */
extern const param_t corpus_params[];

/* Loads it and prints the notes. `place` picks its --scale, where there are several. */
review_corpus_t *corpus_open(const char *path, const args_t *args, size_t place, err_t *err);
/* One for each operand. */
GPtrArray *corpus_open_all(const args_t *args, err_t *err);

int page_save(const page_t *page, const char *path, err_t *err);
