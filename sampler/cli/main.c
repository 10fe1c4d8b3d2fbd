/* Finds the command, runs it and turns its result into an exit status. */
#include "sampler/console/command.h"
#include "sampler/console/terminal.h"
#include "sampler/server/operations.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

/* Lists the commands whose name starts with `prefix`, and returns how many there are. */
static size_t list_commands(FILE *out, const char *prefix)
{
    size_t listed = 0;
    for (const command_group_t *const *group = command_groups; *group; group++) {
        size_t before = listed;
        for (const command_t *const *command = (*group)->commands; *command; command++) {
            if (!g_str_has_prefix((*command)->name, prefix))
                continue;
            if (listed++ == before)
                fprintf(out, "\n%s:\n", (*group)->title);
            fprintf(out, "  %-21s%s\n", (*command)->name, (*command)->summary);
        }
    }
    return listed;
}

static void print_overview(FILE *out)
{
    fputs("Usage: cartal COMMAND [OPTION...]\ncartal tells you which texts to label next.\n", out);
    list_commands(out, "");
    fputs("\nExample:\n  cartal sample --labeled seed.csv --pool pool.csv -n 20\n\n"
          "`cartal COMMAND --help` explains a command.\n",
          out);
}

static const command_t *find_command(const char *name)
{
    for (const command_group_t *const *group = command_groups; *group; group++)
        for (const command_t *const *command = (*group)->commands; *command; command++)
            if (strcmp((*command)->name, name) == 0)
                return *command;
    return NULL;
}

static bool asks_for_help(const char *word)
{
    return g_strv_contains((const char *[]){"--help", "-h", "-?", "help", NULL}, word);
}

/* Answers a call that names no command, and returns the exit status. */
static int explain(int argc, char **argv)
{
    if (argc < 2 || asks_for_help(argv[1])) {
        print_overview(argc < 2 ? stderr : stdout);
        return argc < 2 ? 2 : 0;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("cartal " CARTAL_VERSION);
        return 0;
    }
    g_autofree char *family = g_strconcat(argv[1], " ", NULL);
    bool asked = argc > 2 && asks_for_help(argv[2]);
    if (list_commands(asked ? stdout : stderr, family) == 0) {
        terminal_note("unknown command \"%s\"; `cartal --help` lists them", argv[1]);
        return 2;
    }
    fprintf(asked ? stdout : stderr, "\nExample:\n  cartal %sCOMMAND --help\n", family);
    return asked ? 0 : 2;
}

int main(int argc, char **argv)
{
    /* hiredis would die on a closed connection. A closed stdout is noticed below instead. */
    signal(SIGPIPE, SIG_IGN);

    g_autofree char *two_words = argc > 2 ? g_strjoin(" ", argv[1], argv[2], NULL) : NULL;
    const command_t *command = two_words ? find_command(two_words) : NULL;
    int words = command ? 2 : 1;
    if (!command && argc > 1)
        command = find_command(argv[1]);
    if (!command)
        return explain(argc, argv);

    err_t err = {0};
    int rc = command_run(command, operation_lists, argc - words, argv + words, &err);
    terminal_end_progress();
    if (rc == 0 && (fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
        rc = err_set(&err, ERR_SYSTEM, "cannot write the output: %s", g_strerror(errno));
    if (rc == 0)
        return 0;
    terminal_note("%s", err.message);
    if (err.code != ERR_USAGE)
        return 1;
    fprintf(stderr, "Try `cartal %s --help`.\n", command->name);
    return 2;
}
