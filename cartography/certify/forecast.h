/* What audits and further learning are likely to cost. Counts are in texts, not rows. */
#pragma once

#include "cartography/base/base.h"

typedef struct {
    double open;      /* texts without an answer */
    double answers;   /* texts with one */
    double rate;      /* the share of the open ones that are misses */
    double yield;     /* the same among the next picks */
    double allowance; /* misses that may stay */
    double reward;    /* what the allowance gains from each miss that is found */
    double learning;  /* the rate falls as the answers to the power of minus this */
} forecast_t;

/* The draws in which an audit gathers this much evidence, in nats. */
double forecast_draws(const forecast_t *self, double evidence);
/* The fewest answers in all: `*picks` more picks, and then such an audit. */
double forecast_work(const forecast_t *self, double evidence, double *picks);
