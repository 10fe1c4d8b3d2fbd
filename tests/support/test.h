/* Declares tests. Each registers itself, and runs in a process and a scratch folder of its own. */
#pragma once

#include "cartography/base/base.h"

#include <check.h>

void test_register(const char *file, const TTest *test, int runs, bool needs_data);

#define DEFINE_TEST(name, runs, needs_data)                        \
    static void name##_body(int seed);                             \
    START_TEST(name)                                               \
    {                                                              \
        name##_body(_i);                                           \
    }                                                              \
    END_TEST                                                       \
    __attribute__((constructor)) static void name##_register(void) \
    {                                                              \
        test_register(__FILE__, name, runs, needs_data);           \
    }                                                              \
    static void name##_body(int seed G_GNUC_UNUSED)

#define TEST(name) DEFINE_TEST(name, 1, false)
/* Runs with `seed` from 0 to runs - 1. */
#define PROPERTY_TEST(name, runs) DEFINE_TEST(name, runs, false)
/* Skipped, visibly, where $CARTAL_DATA is absent. */
#define DATA_TEST(name) DEFINE_TEST(name, 1, true)

#define assert_contains(text, part) \
    ck_assert_msg(strstr((text), (part)), "\"%s\" is not in: %.1500s", (part), (text))

/* Calls `function`, the last one given, when the test has passed. It may still fail the test. */
void test_at_end(void (*function)(void));

/* The strings that these return live until the test ends. */
const char *test_keep(char *string);
/* A file below $CARTAL_DATA. */
const char *data_path(const char *name);
/* A file in the repository. */
const char *source_path(const char *name);
/* Writes a file in the scratch folder, which is the current one, and returns `name`. */
const char *write_file(const char *name, const char *content);
const char *read_file(const char *path);
