/* Stages votes as the pieces that casting.lua records. Blocks: not for the loop's thread. */
#pragma once

#include "sampler/store/upload.h"

typedef struct pieces pieces_t;

/* Borrows the upload. */
pieces_t *pieces_new(const upload_t *upload);
void pieces_destroy(pieces_t **self_p);

/* What the names of this attempt's keys start with. It is random, so that a repeated call may
 * prepare the same upload beside this one. */
const char *pieces_attempt(const pieces_t *self);

/* The annotator "" is the import. */
int pieces_add_vote(pieces_t *self, uint32_t row, const char *annotator, const char *label,
                    err_t *err);
/* An imported label of a new row that has no duplicates. These are cast many at a time. */
int pieces_add_first_label(pieces_t *self, uint32_t row, const char *label, err_t *err);
/* A group that has gained duplicates is settled again, so that they count as labeled. */
int pieces_add_grown(pieces_t *self, uint32_t group, err_t *err);
/* Stages what is left, and returns how many pieces there are, or -1. */
int64_t pieces_finish(pieces_t *self, err_t *err);

/* Calls the function that casts published pieces until none is pending, or until that monotonic
 * time. */
int pieces_cast(const upload_t *upload, const char *function, int64_t deadline, err_t *err);
