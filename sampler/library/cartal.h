/* libcartal: pick the texts to label next, in your own process or through a cartal server.
 * Build with `pkg-config --cflags --libs cartal`.
 *
 * Strings are UTF-8. `options` and `params` are the text of a JSON object, or NULL for none. A
 * function that fails returns NULL and fills `error`. Running out of memory ends the process. */
#ifndef CARTAL_H
#define CARTAL_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct {
    char code[32]; /* as in the protocol: "usage", "input", "limit", "unavailable" and so on */
    char message[1024];
} cartal_error_t;

const char *cartal_version(void);

/* Texts, labeled or not, turned into features once for any number of rounds. Threads may share
 * one. The options are "encoder" and "features", as in `cartal sample`. Keeps none of `texts`. */
typedef struct cartal_pool cartal_pool_t;

cartal_pool_t *cartal_pool_new(const char *const *texts, size_t n, const char *options,
                               cartal_error_t *error);
void cartal_pool_free(cartal_pool_t *pool);

/* A batch and a data map. `labels` has a class name or a score for each of the pool's texts, or
 * NULL where there is none yet. The options are those of a round, such as
 * {"count": 50, "strategy": "margin", "seed": 1}. */
typedef struct cartal_round cartal_round_t;

cartal_round_t *cartal_round_new(const cartal_pool_t *pool, const char *const *labels,
                                 const char *options, cartal_error_t *error);
void cartal_round_free(cartal_round_t *round);

typedef struct {
    size_t row;   /* in the pool's texts */
    double score; /* higher is more wanted */
    int top_up;   /* 1 for a random text that fills the batch */
} cartal_pick_t;

typedef struct {
    double confidence, variability, correctness;
    const char *region; /* "easy", "ambiguous" or "hard" */
} cartal_point_t;

/* These three return memory of the round's. */

/* The batch's picks from index 0, best first, and NULL past the last. */
const cartal_pick_t *cartal_round_pick(const cartal_round_t *round, size_t index);
/* Where a row lies on the data map, or NULL unless its text was trained on. */
const cartal_point_t *cartal_round_point(const cartal_round_t *round, size_t row);
/* Which strategy stood in for the chosen one and why, or NULL. */
const char *cartal_round_fallback(const cartal_round_t *round);

/* A connection to a server at "tcp://host:port" or "ipc://path", for one thread at a time. The
 * options are "token", the CURVE keys "server_key" and "secret_key", and "timeout" in seconds. */
typedef struct cartal_client cartal_client_t;

cartal_client_t *cartal_client_new(const char *endpoint, const char *options,
                                   cartal_error_t *error);
void cartal_client_free(cartal_client_t *client);

/* Runs an operation of the protocol, and returns its result as JSON, which the caller passes to
 * free(). A call that is sent again after a lost connection still takes effect once. */
char *cartal_client_call(cartal_client_t *client, const char *operation, const char *params,
                         cartal_error_t *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
