/* The labels that a server's last round read and wrote, so that the next one's cost in the store
 * follows what has changed. Blocks: not for the loop's thread. */
#pragma once

#include "sampler/scheduler/training/fitting.h"

/* What store_read_labels gives. */
labels_t *label_memory_read(const errand_t *errand, err_t *err);

/* Calls round_publish with the labels as blob number `slot`: whole, or where that is far smaller,
 * as their difference from an earlier round's. */
int label_memory_publish(const fitting_t *fitting, json_t *args, GPtrArray *blobs, size_t slot,
                         err_t *err);
