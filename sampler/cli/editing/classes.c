/* cartal classes ... */
#include "sampler/cli/editing/commands.h"
#include "sampler/cli/projects/commands.h"
#include "sampler/console/calls.h"
#include "sampler/console/table.h"

static int run_classes(const args_t *args, err_t *err)
{
    json_auto_t *result =
        connection_call(args, "classes", connection_project_params(args, NULL), err);
    if (result)
        table_print(args->json, "name items description", json_object_get(result, "classes"));
    return result ? 0 : -1;
}

const command_t classes_command = {
    .name = "classes",
    .operands = "PROJECT",
    .summary = "List a project's classes with their counts",
    .details = "`cartal classes describe`, `rename`, `merge`, `split` and `remove` change them. "
               "`cartal project set --classes` adds some, or changes their order.",
    .example = "cartal classes reviews",
    .options = {connection_params},
    .run = run_classes,
};

/* With the two operands after the project under these names. */
static json_t *pair_params(const args_t *args, const char *first, const char *second)
{
    json_t *params = connection_project_params(args, NULL);
    json_auto_t *operands = operands_from(args, 1);
    json_object_set(params, first, json_array_get(operands, 0));
    json_object_set(params, second, json_array_get(operands, 1));
    return params;
}

static int run_describe(const args_t *args, err_t *err)
{
    return call_print(args, "classes_describe", pair_params(args, "class", "description"), err);
}

const command_t classes_describe_command = {
    .name = "classes describe",
    .operands = "PROJECT CLASS TEXT",
    .summary = "Say what a class means, for annotators and for the model",
    .details = "An empty text removes the description.",
    .example = "cartal classes describe reviews harsh 'Attacks the authors, not the work'",
    .options = {connection_params},
    .run = run_describe,
};

static int run_rename(const args_t *args, err_t *err)
{
    return print_edit(args, "classes_rename", pair_params(args, "from", "to"), NULL, err);
}

const command_t classes_rename_command = {
    .name = "classes rename",
    .operands = "PROJECT OLD NEW",
    .summary = "Give a class another name",
    .details = "Votes, history, suggestions, its description and a goal's target follow. A label "
               "that still comes with the old name is recorded under the new.",
    .example = "cartal classes rename reviews rude harsh",
    .options = {connection_params},
    .run = run_rename,
};

static const param_t merge_options[] = {
    {"into", PARAM_STRING, "CLASS", "One of them, another class or a new name", .required = true},
    {0},
};

static int run_merge(const args_t *args, err_t *err)
{
    json_t *params = connection_project_params(args, merge_options);
    json_object_set_new(params, "classes", operands_from(args, 1));
    return print_edit(args, "classes_merge", params, NULL, err);
}

const command_t classes_merge_command = {
    .name = "classes merge",
    .operands = "PROJECT CLASS...",
    .summary = "Make several classes one",
    .details = "Votes, agreement, history and suggestions follow, as for a rename.",
    .example = "cartal classes merge reviews rude insulting --into harsh",
    .options = {merge_options, connection_params},
    .run = run_merge,
};

static const param_t split_options[] = {
    {"into", PARAM_STRINGS, "A,B",
     "The classes that take its place; repeat the option for names that hold a comma",
     .required = true},
    {0},
};

/* One --into is a list with commas, which would cut such a class in two. */
static int check_commas(const args_t *args, err_t *err)
{
    const json_t *into = json_object_get(args->options, "into");
    if (json_array_size(into) != 1)
        return 0;
    json_auto_t *result =
        connection_call(args, "classes", connection_project_params(args, NULL), err);
    const json_t *classes = json_object_get(result, "classes");
    for (size_t i = 0; i < json_array_size(classes); i++) {
        const char *name = params_string(json_array_get(classes, i), "name");
        if (strchr(name, ',') && strstr(json_string_value(json_array_get(into, 0)), name))
            return err_set(err, ERR_USAGE,
                           "the class '%.200s' has a comma, so give one --into for each class",
                           name);
    }
    return result ? 0 : -1;
}

static int run_split(const args_t *args, err_t *err)
{
    if (check_commas(args, err) < 0)
        return -1;
    json_t *params = connection_project_params(args, split_options);
    split_names(json_object_get(params, "into"));
    json_auto_t *operands = operands_from(args, 1);
    json_object_set(params, "class", json_array_get(operands, 0));
    return print_edit(args, "classes_split", params, NULL, err);
}

const command_t classes_split_command = {
    .name = "classes split",
    .operands = "PROJECT CLASS",
    .summary = "Replace a class by several, and have its items labeled again",
    .details = "The votes on its items are withdrawn, and `next` serves those items first, also to "
               "whoever had labeled them. The class may be one of the new ones.",
    .example = "cartal classes split reviews harsh --into rude,dismissive",
    .options = {split_options, connection_params},
    .run = run_split,
};

static int run_remove(const args_t *args, err_t *err)
{
    json_t *params = connection_project_params(args, NULL);
    json_object_set_new(params, "classes", operands_from(args, 1));
    return print_edit(args, "classes_remove", params, NULL, err);
}

const command_t classes_remove_command = {
    .name = "classes remove",
    .operands = "PROJECT CLASS...",
    .summary = "Remove classes, and withdraw the votes for them",
    .details = "Their items are served again. Where an item may have several classes, a vote only "
               "loses these.",
    .example = "cartal classes remove reviews unsure",
    .options = {connection_params},
    .run = run_remove,
};
