/* The simulated annotator. Its answer depends on the row and the seed alone, so paired trials meet
 * the same mistakes. */
#pragma once

#include "cartography/lab/protocol.h"

typedef struct {
    const testbed_t *testbed;
    const protocol_t *protocol;
    uint64_t seed;
    bool keeps_texts; /* for a learner that reads them */
    /* What it has answered so far. */
    size_t n_answers;
    GArray *labeled_rows;
    examples_t *labeled, *skipped;
} annotator_t;

/* Borrows the testbed and the protocol. */
annotator_t *annotator_new(const testbed_t *testbed, const protocol_t *protocol, uint64_t seed,
                           bool keeps_texts);
void annotator_destroy(annotator_t **self_p);

/* The protocol's initial rows. Caller frees. */
uint32_t *annotator_choose_start(const annotator_t *self);
/* Answers those of the first n picks that it has not answered yet. */
void annotator_catch_up(annotator_t *self, const uint32_t *picks, size_t n);
