/* Runs the `cartal` binary as a user would. */
#pragma once

#include "tests/support/test.h"

#include <jansson.h>

/* Its strings and JSON live until the test ends. */
typedef struct {
    int status; /* the exit status, or 128 plus the signal */
    const char *out;
    const char *err;
} run_t;

/* Runs a shell command line, in which `cartal` is the binary under test. */
run_t run(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same, and fails the test unless the status is 0. */
run_t run_ok(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* run_ok, with stdout parsed as JSON Lines into an array. */
json_t *run_json(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A field of one row of such an array. Fails the test where it is absent or of another kind. */
const char *row_string(const json_t *rows, size_t row, const char *key);
double row_number(const json_t *rows, size_t row, const char *key);
