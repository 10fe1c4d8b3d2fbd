#include "tests/support/run.h"

#include <stdlib.h>
#include <sys/wait.h>

__attribute__((format(printf, 2, 0))) static run_t run_line(bool must_succeed, const char *format,
                                                            va_list args)
{
    g_autofree char *line = g_strdup_vprintf(format, args);
    const char *binary = getenv("CARTAL_BIN");
    ck_assert_msg(binary, "CARTAL_BIN is not set: run the tests through make");
    g_autofree char *folder = g_path_get_dirname(binary);
    g_autofree char *path = g_strconcat(folder, ":", getenv("PATH"), NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PATH", path, TRUE);
    char *out, *err;
    int status;
    ck_assert(g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", line, NULL}, environment,
                           G_SPAWN_DEFAULT, NULL, NULL, &out, &err, &status, NULL));
    run_t result = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                    test_keep(out), test_keep(err)};
    /* A sanitizer exits with 1, which a test of bad input would take for the expected failure. */
    ck_assert_msg(!strstr(err, "Sanitizer") && !strstr(err, "runtime error:"), "`%.300s`: %.3000s",
                  line, err);
    ck_assert_msg(!must_succeed || result.status == 0, "`%.300s` exited with %d: %.2000s", line,
                  result.status, err);
    return result;
}

#define RUN_LINE(result, must_succeed, format)           \
    va_list args;                                        \
    va_start(args, format);                              \
    run_t result = run_line(must_succeed, format, args); \
    va_end(args)

run_t run(const char *format, ...)
{
    RUN_LINE(result, false, format);
    return result;
}

run_t run_ok(const char *format, ...)
{
    RUN_LINE(result, true, format);
    return result;
}

json_t *run_json(const char *format, ...)
{
    RUN_LINE(result, true, format);
    json_t *rows = json_array();
    test_keep((char *)rows);
    for (const char *line = result.out; *line;) {
        size_t length = strcspn(line, "\n");
        json_t *row = json_loadb(line, length, JSON_ALLOW_NUL, NULL);
        ck_assert_msg(row, "not a JSON line: %.500s", line);
        json_array_append_new(rows, row);
        line += length + (line[length] == '\n');
    }
    return rows;
}

const char *row_string(const json_t *rows, size_t row, const char *key)
{
    const char *value = json_string_value(json_object_get(json_array_get(rows, row), key));
    ck_assert_msg(value, "row %zu has no string \"%s\"", row, key);
    return value;
}

double row_number(const json_t *rows, size_t row, const char *key)
{
    const json_t *value = json_object_get(json_array_get(rows, row), key);
    ck_assert_msg(json_is_number(value), "row %zu has no number \"%s\"", row, key);
    return json_number_value(value);
}
