/* An audit: random draws from the open rows, and a test that holds however often one looks.
 *
 * Texts are drawn without replacement, each in proportion to its rows. If the open rows held W
 * misses at the start, the next draw is one with a chance that follows from W and the draws so far.
 * The chance that a forecast gave to the answers, over the chance that W gives them, is therefore a
 * martingale, and by Ville's inequality it ever reaches 1 / risk with a probability of at most the
 * risk. Every W for which it does is ruled out. Misses that the draws met are no longer open.
 *
 * Later answers outside the audit can only lessen the misses, so a verdict outlives them. It does
 * not outlive new rows, changed texts, or the withdrawal of an answer. */
#pragma once

#include "cartography/certify/goal.h"

/* The first `count` of n texts in the order of drawing. Text i has rows[i] rows. The seed must be
 * new for each audit, and unknown until the model is frozen. Caller frees. */
uint32_t *audit_draw(const uint32_t *rows, size_t n, size_t count, uint64_t seed);

typedef enum {
    DRAW_PENDING,
    DRAW_FINE, /* the person gave the frozen label; for recall, not the target */
    DRAW_MISS,
} draw_result_t;

typedef struct {
    draw_result_t result;
    uint32_t rows; /* the open rows that had this text at the start */
} draw_t;

typedef enum {
    AUDIT_GOES_ON,
    AUDIT_PASSED,
    AUDIT_FAILED, /* learning on is now the shorter way */
} audit_status_t;

typedef struct {
    audit_status_t status;
    size_t counted, misses; /* the draws that the verdict rests on, and the misses among them */
    double estimate, low;   /* of the goal's share; `low` holds at the goal's confidence */
    size_t remaining;       /* roughly, the answers until the goal is met */
    double optimism;        /* for the standing, after a failure */
} audit_verdict_t;

/* `start` is the standing for which goal_plan asked for the audit, and `draws` are in the order of
 * drawing. Those after a pending one wait for it, because hard items may be the slow ones. Those
 * after the deciding one change nothing. */
audit_verdict_t audit_judge(const goal_t *goal, const standing_t *start, const draw_t *draws,
                            size_t n);
