/* Zhang and Plank's classifier: frozen vectors into two ReLU layers as wide as those, with dropout
 * 0.3, trained by AdamW at 1e-4 in batches of 16. Sparse features get frozen random vectors. */
#pragma once

#include "cartography/geometry/dense.h"
#include "cartography/learn/learner.h"

typedef struct network network_t;

/* Trains on classes or several labels, and writes epochs x n x width logits, each recorded before
 * its own update. Uses the lesson's examples, epochs, seed and class weights. */
network_t *network_train(const lesson_t *lesson, float *outputs);
void network_destroy(network_t **self_p);

/* The second hidden layer, without dropout. Threads may share the network. */
rows_t *network_represent(const network_t *self, const rows_t *rows);
uint32_t network_hidden_width(const network_t *self);

/* Keeps what network_represent needs. Unpacking fails unless it suits rows of that dense_dim. */
void network_pack(const network_t *self, GByteArray *out);
network_t *network_unpack(unpack_t *in, uint32_t dense_dim);
