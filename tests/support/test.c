/* The main function of every Check suite. */
#include "tests/support/test.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    TIMEOUT_SECONDS = 180
};

static Suite *suite;
static TCase *tests;
static int skipped;
static char *repository, *scratch_root;
static GPtrArray *kept;
static void (*at_end)(void);

void test_register(const char *file, const TTest *test, int runs, bool needs_data)
{
    if (!suite) {
        suite = suite_create(file);
        tests = tcase_create("all");
        suite_add_tcase(suite, tests);
    }
    const char *data = getenv("CARTAL_DATA");
    const char *only = getenv("TEST_ONLY");
    if (only && !strstr(test->name, only))
        return;
    if (needs_data && !(data && g_file_test(data, G_FILE_TEST_IS_DIR))) {
        printf("SKIPPED %s: %s needs the public data sets in $CARTAL_DATA\n", file, test->name);
        skipped++;
        return;
    }
    tcase_add_loop_test(tests, test, 0, runs);
}

const char *test_keep(char *string)
{
    g_ptr_array_add(kept, string);
    return string;
}

const char *data_path(const char *name)
{
    return test_keep(g_build_filename(getenv("CARTAL_DATA"), name, NULL));
}

const char *source_path(const char *name)
{
    return test_keep(g_build_filename(repository, name, NULL));
}

const char *write_file(const char *name, const char *content)
{
    ck_assert(
        g_file_set_contents_full(name, content, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL));
    return name;
}

const char *read_file(const char *path)
{
    char *content = NULL;
    ck_assert_msg(g_file_get_contents(path, &content, NULL, NULL), "cannot read %s", path);
    return test_keep(content);
}

static void enter_scratch_folder(void)
{
    char *folder = g_mkdtemp(g_build_filename(scratch_root, "XXXXXX", NULL));
    ck_assert(folder && chdir(test_keep(folder)) == 0);
    /* No test may reach the stack of whoever runs it. */
    setenv("CARTAL_HOME", test_keep(g_build_filename(folder, "home", NULL)), 1);
    setenv("CARTAL_VECTOR_CACHE", test_keep(g_build_filename(folder, "vector-cache", NULL)), 1);
    unsetenv("CARTAL_SERVER");
    unsetenv("CARTAL_TOKEN");
}

void test_at_end(void (*function)(void))
{
    at_end = function;
}

static void end_test(void)
{
    if (at_end)
        at_end();
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    return remove(path);
}

int main(void)
{
    repository = g_get_current_dir();
    scratch_root = g_dir_make_tmp("cartal-test-XXXXXX", NULL);
    kept = g_ptr_array_new();
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(tests, enter_scratch_folder, end_test);
    fflush(stdout);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_failed(runner) == 0 && srunner_ntests_run(runner) + skipped > 0;
    srunner_free(runner);
    nftw(scratch_root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return passed ? 0 : 1;
}
