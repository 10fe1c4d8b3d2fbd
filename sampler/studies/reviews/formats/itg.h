/* Intertextual graphs (Kuznetsov et al. 2022) in JSON, with the node types of NLPeer or F1000RD.
 * The labels of spans are annotations, and are never read. */
#pragma once

#include "sampler/studies/reviews/corpus/version.h"

/* Gives the version its document, and what the graph's metadata adds. */
int itg_read_paper(const json_t *graph, version_t *version, err_t *err);
/* Appends the version that a review's graph belongs to, with only that review. */
int itg_read_review(const json_t *graph, const char *paper, const char *name, GPtrArray *versions,
                    err_t *err);

/* A new graph with NLPeer's node types. */
json_t *itg_from_version(const version_t *version);
