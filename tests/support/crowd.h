/* Simulated annotators who take items, label them and undo some, as fast as the service answers,
 * and who remember everything that it acknowledged. */
#pragma once

#include "tests/support/stack.h"

typedef struct crowd crowd_t;

/* The acknowledgments held against the project's history and status. */
typedef struct {
    size_t acknowledged;  /* labels and undos */
    size_t lost, doubled; /* of those */
    size_t served_twice;  /* items */
    size_t refused;       /* calls that ended in an error */
    long miscounted;      /* the status's `labeled`, less what it should be */
    double longest_wait;  /* seconds that a call took */
} audit_t;

/* Imports n unlabeled items, whose ids are their numbers from 0. */
void crowd_import(const char *project, size_t n);
/* The annotators take turns over the NULL-terminated endpoints. */
crowd_t *crowd_start(const char *project, const char *const *endpoints);
size_t crowd_acknowledged(const crowd_t *self);
/* Waits until the service has acknowledged this many more. */
void crowd_await(const crowd_t *self, size_t more);
/* Lets each finish its call, and frees the crowd. */
audit_t crowd_finish(crowd_t *self);

#define assert_flawless(audit)                                                                  \
    ck_assert_msg(!(audit).lost && !(audit).doubled && !(audit).served_twice &&                 \
                      !(audit).refused && !(audit).miscounted,                                  \
                  "of %zu: %zu lost, %zu doubled, %zu served twice, %zu refused, count off by " \
                  "%ld",                                                                        \
                  (audit).acknowledged, (audit).lost, (audit).doubled, (audit).served_twice,    \
                  (audit).refused, (audit).miscounted)
