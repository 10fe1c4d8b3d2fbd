/* `manual man` and `manual bash` print the man page and the shell completion. Both come from the
 * command table, so they cannot fall behind it. */
#include "cartography/base/asset.h"
#include "cartography/round/round.h"
#include "sampler/console/command.h"

#include <stdio.h>

ASSET(man_head, "deploy/manual/head.1");
ASSET(man_tail, "deploy/manual/tail.1");
ASSET(bash_logic, "deploy/manual/completion.bash");

/* Prints text so that roff shows it as it is. */
static void print_roff(const char *before, const char *text, const char *after)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_string_replace(escaped, "`", "", 0);
    g_string_replace(escaped, "\n", "\n\\&", 0);
    printf("%s\\&%s%s", before, escaped->str, after);
}

static void print_man_option(const param_t *param)
{
    g_autofree char *name = command_option_name(param), *help = command_option_help(param);
    printf(".TP\n");
    if (param->letter)
        printf("\\fB\\-%c\\fR, ", param->letter);
    print_roff("\\fB\\-\\-", name, "\\fR");
    if (param->kind != PARAM_FLAG)
        print_roff(" \\fI", param->value_name, "\\fR");
    print_roff("\n", help, "\n");
}

static void print_man_command(const command_t *command)
{
    print_roff(".SS cartal ", command->name, " ");
    print_roff("", command->operands ? command->operands : "", "\n");
    print_roff("", command->summary, ".\n");
    if (command->details)
        print_roff("", command->details, "\n");
    for (const param_t *const *table = command->options; *table; table++)
        for (const param_t *param = *table; param->name; param++)
            print_man_option(param);
    print_roff(".PP\nExample:\n.RS\n", command->example, "\n.RE\n");
}

static void print_man(void)
{
    printf(".TH CARTAL 1 \"\" \"cartal " CARTAL_VERSION "\"\n%s", man_head);
    for (const command_group_t *const *group = command_groups; *group; group++) {
        g_autofree char *title = g_ascii_strup((*group)->title, -1);
        print_roff(".SH ", title, "\n");
        for (const command_t *const *command = (*group)->commands; *command; command++)
            print_man_command(*command);
    }
    fputs(man_tail, stdout);
}

static void print_bash_choices(const command_t *command, const char *name, const param_t *param)
{
    g_autoptr(GString) choices = g_string_new(param->choices);
    g_string_replace(choices, "|", " ", 0);
    if (g_str_equal(name, "strategy"))
        for (const strategy_t *const *strategy = strategies; *strategy; strategy++)
            g_string_append_printf(choices, "%s ", (*strategy)->name);
    if (choices->len)
        printf("_cartal_words['%s --%s']='%s'\n", command->name, name, choices->str);
}

static void print_bash_command(const command_t *command)
{
    g_autoptr(GString) options = g_string_new("--help --json");
    for (const param_t *const *table = command->options; *table; table++) {
        for (const param_t *param = *table; param->name; param++) {
            g_autofree char *name = command_option_name(param);
            g_string_append_printf(options, " --%s", name);
            print_bash_choices(command, name, param);
        }
    }
    printf("_cartal_words['%s -']='%s'\n", command->name, options->str);
    g_auto(GStrv) words = g_strsplit(command->name, " ", 2);
    printf("_cartal_words[cartal]+=' %s'\n", words[0]);
    if (words[1])
        printf("_cartal_words['%s']+=' %s'\n", words[0], words[1]);
}

static void print_bash(void)
{
    fputs(bash_logic, stdout);
    for (const command_group_t *const *group = command_groups; *group; group++)
        for (const command_t *const *command = (*group)->commands; *command; command++)
            print_bash_command(*command);
}

int main(int argc, char **argv)
{
    if (argc == 2 && g_str_equal(argv[1], "man"))
        print_man();
    else if (argc == 2 && g_str_equal(argv[1], "bash"))
        print_bash();
    else
        return 2;
    return fflush(stdout) != 0;
}
