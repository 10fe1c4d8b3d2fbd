/* Made-up projects whose truth is known, led to their goal as the service would lead them. */
#pragma once

#include "cartography/certify/audit.h"

typedef enum {
    STORY_USUAL,  /* a model that learns, with forecasts from half to 1.5 times the truth */
    STORY_BARELY, /* misses that no order finds, about as many as are allowed, and rosy forecasts */
    STORY_RANDOM, /* labels that have nothing to do with the texts */
    N_STORIES
} story_t;

typedef struct {
    double truth, low; /* the share at the end, and its certified bound */
    double answered;   /* the share of the texts that people answered */
    uint32_t attempts;
} ending_t;

/* The seed decides the pool's size, its copies and its difficulty. */
ending_t made_up_goal_run(const goal_t *goal, story_t story, uint64_t seed);
