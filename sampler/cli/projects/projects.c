/* cartal status, projects and project ... */
#include "sampler/cli/projects/commands.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/local/class_file.h"
#include "sampler/service/operations/lists.h"
#include "sampler/service/operations/round_options.h"
#include "workers/models/encoders/encoder.h"
#include "workers/models/learners.h"

/* Removes a key from the record, and returns its value or NULL. */
static json_t *take(json_t *record, const char *key)
{
    json_t *value = json_incref(json_object_get(record, key));
    json_object_del(record, key);
    return value;
}

static void print_goal(json_t *goal)
{
    static const char *const order[] = {"kind",      "wanted", "target",   "confidence",
                                        "phase",     "met",    "estimate", "low",
                                        "remaining", "audits", "audited",  "misses"};
    json_auto_t *curve = take(goal, "curve"), *ordered = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        json_object_set(ordered, i == 0 ? "goal" : order[i], json_object_get(goal, order[i]));
    json_object_del(goal, "kind");
    json_object_update_missing(ordered, goal);
    putchar('\n');
    table_print_record(false, ordered);
    fputs(json_array_size(curve) ? "\n" : "", stdout);
    table_print(false, "answers estimate", curve);
}

static void print_learning(const json_t *learning)
{
    putchar('\n');
    table_print(false, "round labeled accuracy stability", learning);
    puts("Accuracy is cross-validated and biased, mostly low: rounds pick difficult items.");
}

/* A row for each class, with its entry of `values` under `column`. */
static void print_classes(const json_t *classes, const char *column, const json_t *values)
{
    fputs(json_array_size(classes) ? "\n" : "", stdout);
    g_autofree char *columns = g_strconcat("class ", column, NULL);
    OWNED(table) *table = table_new(false, columns);
    for (size_t i = 0; i < json_array_size(classes); i++) {
        const char *name = json_string_value(json_array_get(classes, i));
        table_add(table,
                  json_pack("{s:s, s:O?}", "class", name, column, json_object_get(values, name)));
    }
}

int print_call(const args_t *args, const char *op, json_t *params, err_t *err)
{
    json_auto_t *result = call_ordered(args, op, params, err);
    if (!result)
        return -1;
    if (params_string(result, "notice"))
        terminal_note("%s", params_string(result, "notice"));
    if (args->json) {
        table_print_record(true, result);
        return 0;
    }
    json_object_del(result, "notice");
    json_auto_t *descriptions = take(result, "descriptions");
    table_print_record(false, result);
    if (json_object_size(descriptions) > 0)
        print_classes(json_object_get(result, "classes"), "description", descriptions);
    return 0;
}

static int run_status(const args_t *args, err_t *err)
{
    json_auto_t *status = call_ordered(args, "status", connection_project_params(args, NULL), err);
    if (!status)
        return -1;
    if (args->json) {
        table_print_record(true, status);
        return 0;
    }
    json_auto_t *classes = take(status, "classes"), *counts = take(status, "counts");
    json_auto_t *learning = take(status, "learning"), *goal = take(status, "goal");
    json_auto_t *sources = take(status, "sources");
    table_print_record(false, status);
    /* Beside a goal's estimate, the other accuracy would mislead. */
    if (goal)
        print_goal(goal);
    else if (learning)
        print_learning(learning);
    if (sources) {
        putchar('\n');
        table_print(false, "source items checked right accuracy", sources);
    }
    print_classes(classes, "labeled", counts);
    return 0;
}

static const command_t status_command = {
    .name = "status",
    .operands = "PROJECT",
    .summary = "Count a project's items, labels, leases and rounds",
    .example = "cartal status reviews",
    .options = {connection_params},
    .run = run_status,
};

static int run_projects(const args_t *args, err_t *err)
{
    json_auto_t *result = connection_call(args, "projects", NULL, err);
    if (!result)
        return -1;
    const json_t *projects = json_object_get(result, "projects");
    table_print(args->json, "project task items labeled created", projects);
    if (json_array_size(projects) == 0)
        terminal_note("there is no project yet; `cartal import` makes one");
    return 0;
}

static const command_t projects_command = {
    .name = "projects",
    .summary = "List the projects",
    .example = "cartal projects",
    .options = {connection_params},
    .run = run_projects,
};

void split_names(json_t *list)
{
    if (json_array_size(list) != 1)
        return;
    g_auto(GStrv) names = g_strsplit(json_string_value(json_array_get(list, 0)), ",", -1);
    json_array_clear(list);
    for (char **name = names; *name; name++)
        json_array_append_new(list, json_string(g_strstrip(*name)));
}

static void make_absolute(json_t *params, const char *name, char *(*absolute)(const char *))
{
    const char *given = params_string(params, name);
    if (!given || strcmp(given, NO_ENCODER) == 0)
        return;
    g_autofree char *value = absolute(given);
    json_object_set_new(params, name, json_string(value));
}

json_t *given_round_options(const args_t *args)
{
    json_t *options = params_pick(round_option_params, args->options);
    make_absolute(options, "encoder", encoder_absolute_spec);
    make_absolute(options, "learner", learner_absolute_name);
    return options;
}

static const param_t encoding_option[] = {
    {"encoding", PARAM_STRING, "NAME",
     "The class file's encoding if not UTF-8, such as windows-1252"},
    {0},
};

static int add_class_file(json_t *params, const json_t *options, err_t *err)
{
    if (!params_string(options, "class_file"))
        return 0;
    if (json_object_get(params, "classes"))
        return err_set(err, ERR_USAGE, "give --classes or --class-file, not both");
    OWNED(class_file) *file = class_file_read(options, &terminal_progress, err);
    if (!file)
        return -1;
    json_t *classes = json_array(), *descriptions = json_object();
    for (size_t i = 0; i < file->labels->n; i++) {
        const char *name = strings_get(file->labels, i);
        json_array_append_new(classes, json_string(name));
        if (strings_length(file->descriptions, i) > 0)
            json_object_set_new(descriptions, name,
                                json_string(strings_get(file->descriptions, i)));
    }
    return json_object_update_new(
        params, json_pack("{s:o, s:o}", "classes", classes, "descriptions", descriptions));
}

static int send_settings(const args_t *args, const char *op, err_t *err)
{
    bool open = params_flag(args->options, "open");
    if (open && params_flag(args->options, "closed"))
        return err_set(err, ERR_USAGE, "give --open or --closed, not both");
    json_auto_t *params = connection_project_params(args, setting_params);
    json_object_update_new(params, given_round_options(args));
    json_object_update_new(params, params_pick(unset_param, args->options));
    split_names(json_object_get(params, "classes"));
    split_names(json_object_get(params, "show_metadata"));
    if (open)
        json_object_set_new(params, "closed", json_false());
    if (add_class_file(params, args->options, err) < 0)
        return -1;
    return print_call(args, op, g_steal_pointer(&params), err);
}

static int run_create(const args_t *args, err_t *err)
{
    return send_settings(args, "project_create", err);
}

static const command_t create_command = {
    .name = "project create",
    .operands = "PROJECT",
    .summary = "Create an empty project with settings",
    .example = "cartal project create reviews --classes harsh,neutral,kind --closed --overlap 2",
    .options = {setting_params, class_file_options, encoding_option, round_option_params,
                connection_params},
    .run = run_create,
};

static int run_set(const args_t *args, err_t *err)
{
    return send_settings(args, "project_set", err);
}

static const param_t open_option[] = {
    {"open", PARAM_FLAG, NULL, "Take labels that bring a new class again"},
    {0},
};

static const command_t set_command = {
    .name = "project set",
    .operands = "PROJECT",
    .summary = "Change a project's settings",
    .details = "The options of `cartal round` are settings too: automatic rounds and the web app "
               "use them, and so does `cartal round` where it is given no other.",
    .example = "cartal project set reviews --overlap 3 --consensus dawid-skene\n"
               "cartal project set reviews --retrain-every 20\n"
               "cartal project set reviews --encoder all-MiniLM-L6-v2 --strategy margin\n"
               "cartal project set reviews --unset encoder",
    .options = {setting_params, open_option, class_file_options, encoding_option,
                round_option_params, unset_param, connection_params},
    .run = run_set,
};

static int run_show(const args_t *args, err_t *err)
{
    return print_call(args, "project_show", connection_project_params(args, NULL), err);
}

static const command_t show_command = {
    .name = "project show",
    .operands = "PROJECT",
    .summary = "Show a project's settings",
    .example = "cartal project show reviews",
    .options = {connection_params},
    .run = run_show,
};

static int run_delete(const args_t *args, err_t *err)
{
    return print_call(args, "project_delete", connection_project_params(args, NULL), err);
}

static const command_t delete_command = {
    .name = "project delete",
    .operands = "PROJECT",
    .summary = "Delete a project with its items, labels and rounds",
    .details = "It is erased for good, also from Redis's log, the workers' caches and the rotating "
               "backups. Only a backup that you have made can bring it back.",
    .example = "cartal project delete reviews",
    .options = {connection_params},
    .run = run_delete,
};

const command_group_t project_commands = {
    "Projects",
    (const command_t *const[]){&import_command, &export_command, &status_command, &projects_command,
                               &create_command, &show_command, &set_command, &delete_command,
                               &backup_command, &restore_command, NULL},
};
