/* A real stack (Redis, server and workers) for one test, in its $CARTAL_HOME.
 * Everything started here dies with the test's process, even when the test fails. */
#pragma once

#include "proto/client.h"
#include "tests/support/run.h"

/* Runs `cartal serve OPTIONS`, such as "--workers 1", until it answers. From then on run()'s
 * commands reach it. Its log is stack.log. Returns the server's process id. */
GPid stack_start(const char *options);
/* Stops it cleanly, and fails the test if it crashed or a sanitizer spoke. The data stays.
 * A test that passes does this by itself at its end. */
void stack_stop(void);

/* Where it listens. */
const char *stack_endpoint(void);
/* The socket of its Redis, for `redis-cli -s` or `serve --redis unix://...`. */
const char *stack_redis_socket(void);

/* Calls an operation. `params` is a JSON object's text, in which ' stands for ".
 * The result lives until the test ends. stack_call fails the test on an error. */
json_t *stack_call(const char *op, const char *params, ...) __attribute__((format(printf, 2, 3)));
json_t *stack_try(err_t *err, const char *op, const char *params, ...)
    __attribute__((format(printf, 3, 4)));

/* Starts one more program, such as "cartal worker" or "redis-server --port 0 ...", whose output
 * goes to stack.log. */
GPid stack_spawn(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Signals such a process, or the server, and waits for it to end. Returns its wait status. */
int stack_kill(GPid process, int signal);

/* A TCP port on loopback that is free at the moment. */
int free_port(void);

/* Polls until the condition holds, and fails the test after a minute. */
#define wait_for(condition)                                                          \
    for (int64_t wait_start = g_get_monotonic_time(); !(condition); g_usleep(20000)) \
    ck_assert_msg(g_get_monotonic_time() - wait_start < 60 * G_TIME_SPAN_SECOND,     \
                  "waited in vain for %s", #condition)
