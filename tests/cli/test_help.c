/* Walks the command table, so that a new command is held to the same rules. */
#include "sampler/console/command.h"
#include "tests/support/run.h"

static void check_options_are_distinct(const command_t *command)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const param_t *const *table = command->options; *table; table++) {
        for (const param_t *param = *table; param->name; param++) {
            ck_assert_msg(g_hash_table_add(seen, g_strdup(param->name)), "%s has --%s twice",
                          command->name, param->name);
            ck_assert_msg(!param->letter ||
                              g_hash_table_add(seen, g_strdup_printf("-%c", param->letter)),
                          "%s has -%c twice", command->name, param->letter);
        }
    }
}

TEST(every_command_is_listed_and_has_help_with_an_example)
{
    const char *overview = run_ok("cartal --help").out;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (const command_group_t *const *group = command_groups; *group; group++) {
        for (const command_t *const *command = (*group)->commands; *command; command++) {
            const char *name = (*command)->name;
            ck_assert_msg(g_hash_table_add(names, (char *)name), "%s is listed twice", name);
            assert_contains(overview, (*command)->summary);
            const char *example = strstr(run_ok("cartal %s --help", name).out, "Example:");
            ck_assert_msg(example, "%s has no example", name);
            assert_contains(example, test_keep(g_strconcat("cartal ", name, NULL)));
            check_options_are_distinct(*command);
        }
    }
}

TEST(the_manual_points_to_every_command)
{
    const char *page = read_file(source_path("docs/commands.md"));
    for (const command_group_t *const *group = command_groups; *group; group++)
        for (const command_t *const *command = (*group)->commands; *command; command++) {
            const char *name = (*command)->name;
            assert_contains(page,
                            test_keep(g_strdup_printf("`%.*s`", (int)strcspn(name, " "), name)));
        }
}
