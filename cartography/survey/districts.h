/* A pool divided into districts of texts that lie close together, and a tree that joins the most
 * alike first. Off-topic texts may fill one district or six, and nobody knows which beforehand, so
 * evidence is weighed at every node of the tree at once. */
#pragma once

#include "cartography/survey/places.h"

enum {
    MAX_DISTRICTS = 16,
    MAX_NODES = 2 * MAX_DISTRICTS - 1,
};

/* Nodes 0 to n - 1 are the districts. Each later one joins two earlier ones, and the last is the
 * whole pool. */
typedef struct {
    size_t n, n_nodes;
    float centers[MAX_DISTRICTS][PLACE_AXES];
    uint32_t children[MAX_NODES][2];
    uint32_t members[MAX_NODES]; /* a bit for each district below the node */
    double shares[MAX_NODES];    /* of the pool */
} districts_t;

/* Divides the places, of which the first `n_uniform`, at least one, are a uniform sample. */
districts_t districts_find(const dense_t *places, size_t n_uniform, uint64_t seed);
/* The district of each place. Caller frees. */
uint32_t *districts_assign(const districts_t *self, const dense_t *places);

/* What is believed of a fault before any evidence. */
typedef struct {
    double chance; /* that a node has it throughout, where its districts are all alike */
    double most;   /* the largest share of the pool that may have it as one node */
} suspicion_t;

/* `evidence` is each district's log likelihood ratio for having the fault. Writes the posterior
 * probability that each has it, and returns the log of the ratio averaged over the prior. */
double districts_infer(const districts_t *self, suspicion_t prior, const double *evidence,
                       double *posterior);
