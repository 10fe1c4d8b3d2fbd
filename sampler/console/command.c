/* Turns a command's tables into an argp parser. */
#include "sampler/console/command.h"

#include "sampler/formats/file_system.h"
#include "sampler/formats/promise.h"
#include "sampler/formats/span.h"

#include <argp.h>
#include <stdlib.h>

enum {
    FIRST_LONG_KEY = 0x100,
    EXIT_USAGE = 2
};

static const param_t common_options[] = {
    {"json", PARAM_FLAG, NULL, "Print JSON Lines instead of a table"},
    {0},
};

typedef struct {
    GPtrArray *params; /* of param_t, in the order of `entries` */
    GArray *entries;   /* of struct argp_option */
    GPtrArray *texts;  /* keeps the entries' strings alive */
    GPtrArray *operands;
    json_t *values;
    err_t *err;
} parser_t;

char *command_option_name(const param_t *param)
{
    return g_strdelimit(g_strdup(param->name), "_", '-');
}

char *command_option_help(const param_t *param)
{
    GString *help = g_string_new(param->help);
    if (param->choices) {
        g_auto(GStrv) choices = g_strsplit(param->choices, "|", -1);
        g_autofree char *list = g_strjoinv(", ", choices);
        g_string_append_printf(help, ": %s", list);
    }
    if (param->required)
        g_string_append(help, " (required)");
    if (param->fallback)
        g_string_append_printf(help, " (default %s)", param->fallback);
    if (param->env)
        g_string_append_printf(help, " [$%s]", param->env);
    return g_string_free(help, FALSE);
}

static void add_table(parser_t *parser, const param_t *table, int group)
{
    for (const param_t *param = table; param->name; param++) {
        char *name = command_option_name(param), *help = command_option_help(param);
        struct argp_option entry = {
            .name = name,
            .key = param->letter ? param->letter : FIRST_LONG_KEY + (int)parser->params->len,
            .arg = param->kind == PARAM_FLAG ? NULL : param->value_name,
            .doc = help,
            .group = group,
        };
        g_assert(entry.arg || param->kind == PARAM_FLAG);
        g_array_append_val(parser->entries, entry);
        g_ptr_array_add(parser->params, (void *)param);
        g_ptr_array_add(parser->texts, name);
        g_ptr_array_add(parser->texts, help);
        /* People type this one, and it would be ambiguous beside --class-file. */
        if (g_str_equal(name, "classes")) {
            struct argp_option alias = {.name = "class", .flags = OPTION_ALIAS | OPTION_HIDDEN};
            g_array_append_val(parser->entries, alias);
            g_ptr_array_add(parser->params, (void *)param);
        }
    }
}

/* Of the file that an option writes, where it has one format; see command.h. */
static const char *extension_written(const param_t *param, const char *path)
{
    if (param->kind != PARAM_STRING)
        return NULL;
    if (g_str_equal(param->value_name, "BACKUP") && file_has_extension(path, ".gz"))
        return ".gz"; /* which it is */
    if (param->letter == 'o' && span_is_among(span_of(param->value_name), "MODEL BACKUP"))
        return "";
    bool written = param->letter == 'o' || g_str_has_prefix(param->value_name, "OUT.");
    return written ? strrchr(param->value_name, '.') : NULL;
}

static int set_option(parser_t *parser, size_t index, const char *text)
{
    g_autofree char *shown =
        g_strconcat("--", g_array_index(parser->entries, struct argp_option, index).name, NULL);
    const param_t *param = parser->params->pdata[index];
    json_auto_t *earlier = json_incref(json_object_get(parser->values, param->name));
    if (params_add_text(parser->values, param, text ? text : "true", shown, parser->err) < 0)
        return -1;
    if (earlier && !json_equal(earlier, json_object_get(parser->values, param->name)))
        return err_set(parser->err, ERR_USAGE, "%s is given twice, and takes only one value",
                       shown);
    const char *extension = extension_written(param, text);
    return extension ? promise_check(shown, text, extension, parser->err) : 0;
}

static error_t parse_word(int key, char *text, struct argp_state *state)
{
    parser_t *parser = state->input;
    if (key == ARGP_KEY_ARG) {
        g_ptr_array_add(parser->operands, text);
        return 0;
    }
    if (key == 'h')
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    for (size_t i = 0; i < parser->params->len; i++)
        if (g_array_index(parser->entries, struct argp_option, i).key == key)
            return set_option(parser, i, text) < 0 ? EINVAL : 0;
    return ARGP_ERR_UNKNOWN;
}

static int fill_absent_options(parser_t *parser)
{
    for (size_t i = 0; i < parser->params->len; i++) {
        const param_t *param = parser->params->pdata[i];
        if (json_object_get(parser->values, param->name))
            continue;
        const char *text = param->env ? getenv(param->env) : NULL;
        if (!text || !*text)
            text = param->fallback;
        if (text && set_option(parser, i, text) < 0)
            return -1;
        if (!text && param->required)
            return err_set(parser->err, ERR_USAGE, "--%s is required",
                           g_array_index(parser->entries, struct argp_option, i).name);
    }
    return 0;
}

static int check_operands(const command_t *command, const GPtrArray *operands, err_t *err)
{
    g_auto(GStrv) names = g_strsplit(command->operands ? command->operands : "", " ", -1);
    size_t i = 0;
    for (; names[i]; i++) {
        if (i >= operands->len && names[i][0] != '[')
            return err_set(err, ERR_USAGE, "%.*s is missing", (int)strcspn(names[i], "."),
                           names[i]);
        if (strstr(names[i], "..."))
            return 0;
    }
    if (operands->len > i)
        return err_set(err, ERR_USAGE, "unexpected argument \"%s\"", (char *)operands->pdata[i]);
    return 0;
}

static char *describe(const command_t *command)
{
    g_autoptr(GString) example = g_string_new(command->example);
    g_string_replace(example, "\n", "\n  ", 0);
    return g_strdup_printf("%s.%s%s\vExample:\n  %s", command->summary,
                           command->details ? "\n\n" : "", command->details ? command->details : "",
                           example->str);
}

int command_run(const command_t *command, const operation_list_t *operations, int argc, char **argv,
                err_t *err)
{
    g_autoptr(GPtrArray) params = g_ptr_array_new();
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(struct argp_option));
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    json_auto_t *values = json_object();
    parser_t parser = {params, entries, texts, operands, values, err};
    for (int i = 0; command->options[i]; i++)
        add_table(&parser, command->options[i], i + 1);
    add_table(&parser, common_options, -1);
    g_array_append_vals(entries, &(struct argp_option){.key = 'h', .flags = OPTION_HIDDEN}, 1);

    g_autofree char *program = g_strconcat("cartal ", command->name, NULL);
    g_autofree char *description = describe(command);
    g_autofree char **words = g_memdup2(argv, sizeof *argv * (size_t)(argc + 1));
    words[0] = program;
    const struct argp argp = {(struct argp_option *)entries->data, parse_word, command->operands,
                              description};
    argp_err_exit_status = EXIT_USAGE;
    if (argp_parse(&argp, argc, words, 0, NULL, &parser) != 0 ||
        check_operands(command, operands, err) < 0 || fill_absent_options(&parser) < 0)
        return -1;

    bool json = params_flag(values, "json");
    json_object_del(values, "json");
    g_ptr_array_add(operands, NULL);
    const args_t args = {values, (const char *const *)operands->pdata, operands->len - 1, json,
                         operations};
    return command->run(&args, err);
}
