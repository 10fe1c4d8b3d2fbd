/* A goal, where a project stands, and whether to go on learning or to audit.
 *
 *   learning --goal_plan says so--> auditing --audit_judge passes it--> met
 *       ^------------ audit_judge fails it ---'
 *
 * Both kinds of goal limit the *misses* among the open rows, which no person has answered. For
 * accuracy a miss is a wrong label of the frozen model, and for recall a row of the target class.
 * The forecasts here only save work: an audit's verdict holds however wrong they are. */
#pragma once

#include "cartography/certify/forecast.h"

typedef enum {
    GOAL_ACCURACY, /* the share of all rows that are right, with people's labels counted as right */
    GOAL_RECALL,   /* the share of the target's rows that people have found */
} goal_kind_t;

typedef struct {
    goal_kind_t kind;
    double level;      /* above 0, at most 1 */
    double confidence; /* such as 0.95, for all audits together */
} goal_t;

/* Copies of a text are several rows, and one answer settles them all. */
typedef struct {
    size_t rows;       /* all that an export has */
    size_t open_rows;  /* those that no person has answered */
    size_t open_texts; /* the different texts among those */
    size_t answers;    /* the different texts that people have answered */
    uint32_t attempts; /* audits begun before now, whatever became of them */
    double optimism;   /* from the last failed audit's verdict; 0 before one */

    /* For accuracy: the mean of 1 - confidence over the open rows or a random sample of them, and
     * over those that would be served next. */
    double error, picked_error;

    /* For recall: the target's rows that people have found, and how many of the latest quarter of
     * the answers were the target. */
    size_t found, found_lately;
} standing_t;

typedef struct {
    bool audit;        /* freeze and audit now; with no draws, it passes at once */
    size_t draws;      /* that an audit begun now would likely take */
    size_t most_draws; /* after which it has surely ended */
    size_t remaining;  /* roughly, the answers until the goal is met, with the audit's */
    double estimate;   /* of the accuracy or recall as things stand, with no guarantee */
} goal_plan_t;

goal_plan_t goal_plan(const goal_t *goal, const standing_t *standing);

/* The rest is for audit.c. */

forecast_t goal_forecast(const goal_t *goal, const standing_t *standing);
/* The log of the likelihood ratio that an audit must reach after this many others. */
double goal_evidence(const goal_t *goal, uint32_t attempts);
/* The most misses that meet the goal, once `found` more rows of the target are found. */
size_t goal_allowance(const goal_t *goal, const standing_t *standing, size_t found);
/* The accuracy or recall with this many misses left. */
double goal_share(const goal_t *goal, const standing_t *standing, size_t found, double misses);
