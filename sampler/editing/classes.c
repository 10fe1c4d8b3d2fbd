/* Listing, describing, renaming, merging, splitting and removing classes. */
#include "sampler/store/classes.h"

#include "proto/params.h"
#include "sampler/editing/edit_call.h"
#include "sampler/editing/lists.h"
#include "sampler/store/label_rules.h"
#include "sampler/store/pages.h"

enum {
    MOST_AT_ONCE = 1000,
    MOST_NAMED = 3, /* in a summary */
};

static json_t *list_classes(call_t *call, err_t *err)
{
    json_auto_t *settings = pages_ask(call->store, "project_show", call->project, NULL, err);
    if (!settings)
        return NULL;
    json_auto_t *counts = classes_arrange(settings);
    const json_t *names = json_object_get(settings, "classes");
    const json_t *descriptions = json_object_get(settings, "descriptions");
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        json_array_append_new(rows, json_pack("{s:s, s:O, s:O*}", "name", name, "items",
                                              json_object_get(counts, name), "description",
                                              json_object_get(descriptions, name)));
    }
    return json_pack("{s:o}", "classes", rows);
}

static const operation_t classes = {
    .name = "classes",
    .summary = "List a project's classes with their counts",
    .params = {project_param},
    .result = (const param_t[]){{"classes", PARAM_ARRAY, .help = "Of {name, items, description}",
                                 .required = true},
                                {0}},
    .read_only = true,
    .work = list_classes,
};

static int need_class(const call_t *call, const char *name, err_t *err)
{
    json_auto_t *result =
        pages_ask(call->store, "find_class", call->project, json_pack("{s:s}", "name", name), err);
    if (!result || params_string(result, "found"))
        return result ? 0 : -1;
    return err_set(err, ERR_NOT_FOUND, "project '%s' has no class '%.200s'", call->project, name);
}

/* A new array of the parameter's names, each once, and without `except`, which may be NULL. */
static json_t *names_in(const call_t *call, const char *parameter, const char *except)
{
    json_t *given = json_object_get(call->params, parameter), *names = json_array();
    json_auto_t *all = json_is_array(given) ? json_incref(given) : json_pack("[O*]", given);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(all); i++) {
        const char *name = json_string_value(json_array_get(all, i));
        if (g_strcmp0(name, except) != 0 && g_hash_table_add(seen, (char *)name))
            json_array_append(names, json_array_get(all, i));
    }
    return names;
}

/* Caller frees. */
static char *in_words(const json_t *names)
{
    size_t n = json_array_size(names);
    if (n > MOST_NAMED)
        return g_strdup_printf("%zu classes", n);
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < n; i++)
        g_string_append_printf(out, "%s'%s'",
                               i == 0      ? ""
                               : i + 1 < n ? ", "
                                           : " and ",
                               json_string_value(json_array_get(names, i)));
    return g_string_free(out, FALSE);
}

typedef struct {
    const char *kind;
    const char *going, *coming; /* the parameters that name the classes */
    const char *verb, *link;    /* of the summary */
    bool keeps_votes;
} change_t;

static int plan_change(const call_t *call, const change_t *change, edit_t *edit, err_t *err)
{
    const char *heir = change->keeps_votes ? params_string(call->params, change->coming) : NULL;
    json_auto_t *going = names_in(call, change->going, heir);
    json_auto_t *coming = names_in(call, change->coming, NULL);
    if (json_array_size(going) == 0)
        return err_set(err, ERR_USAGE, "name a class other than the one that it becomes");
    for (size_t i = 0; i < json_array_size(coming); i++)
        if (class_name_admit(json_string_value(json_array_get(coming, i)), err) < 0)
            return -1;
    for (size_t i = 0; i < json_array_size(going); i++)
        if (need_class(call, json_string_value(json_array_get(going, i)), err) < 0)
            return -1;
    g_autofree char *before = in_words(going), *after = in_words(coming);
    edit_describe(edit, change->kind, "%s %s%s%s", change->verb, before, change->link, after);
    return json_object_update_new(edit->plan,
                                  json_pack("{s:O, s:O}", "classes", going, "into", coming));
}

static int plan_rename(void *call, edit_t *edit, err_t *err)
{
    return plan_change(call, &(change_t){"rename", "from", "to", "renamed", " to ", true}, edit,
                       err);
}

static json_t *rename_class(call_t *call, err_t *err)
{
    return edit_call(call, plan_rename, err);
}

static const operation_t classes_rename = {
    .name = "classes_rename",
    .summary = "Give a class another name, in every vote, suggestion and setting",
    .params = {project_param,
               (const param_t[]){
                   {"from", PARAM_STRING, "CLASS", "Its name", .required = true},
                   {"to", PARAM_STRING, "CLASS", "A name that no class has", .required = true},
                   {0}}},
    .result = edit_result,
    .work = rename_class,
};

static const param_t classes_param[] = {
    {"classes", PARAM_STRINGS, "CLASS", "The classes", .required = true, .min = 1,
     .max = MOST_AT_ONCE},
    {0},
};

static const param_t class_param[] = {
    {"class", PARAM_STRING, "CLASS", "The class", .required = true},
    {0},
};

static int plan_merge(void *call, edit_t *edit, err_t *err)
{
    return plan_change(call, &(change_t){"merge", "classes", "into", "merged", " into ", true},
                       edit, err);
}

static json_t *merge_classes(call_t *call, err_t *err)
{
    return edit_call(call, plan_merge, err);
}

static const operation_t classes_merge = {
    .name = "classes_merge",
    .summary = "Make several classes one, in every vote, suggestion and setting",
    .params = {project_param, classes_param,
               (const param_t[]){{"into", PARAM_STRING, "CLASS",
                                  "One of them, another class or a new name", .required = true},
                                 {0}}},
    .result = edit_result,
    .work = merge_classes,
};

static int plan_split(void *call, edit_t *edit, err_t *err)
{
    return plan_change(call, &(change_t){"split", "class", "into", "split", " into "}, edit, err);
}

static json_t *split_class(call_t *call, err_t *err)
{
    return edit_call(call, plan_split, err);
}

static const operation_t classes_split = {
    .name = "classes_split",
    .summary = "Replace a class by several, and have its items labeled again",
    .params = {project_param, class_param,
               (const param_t[]){{"into", PARAM_STRINGS, "CLASS",
                                  "The classes, among which it may be itself", .required = true,
                                  .min = 2, .max = MOST_AT_ONCE},
                                 {0}}},
    .result = edit_result,
    .work = split_class,
};

static int plan_removal(void *call, edit_t *edit, err_t *err)
{
    return plan_change(call, &(change_t){"drop", "classes", "", "removed", ""}, edit, err);
}

static json_t *remove_classes(call_t *call, err_t *err)
{
    return edit_call(call, plan_removal, err);
}

static const operation_t classes_remove = {
    .name = "classes_remove",
    .summary = "Remove classes, and withdraw the votes for them",
    .params = {project_param, classes_param},
    .result = edit_result,
    .work = remove_classes,
};

static json_t *describe_class(call_t *call, err_t *err)
{
    if (need_class(call, params_string(call->params, "class"), err) < 0)
        return NULL;
    store_call_t request = {"describe_class", call->project, call->params, .key = call->key};
    OWNED(store_reply) *reply = store_wait(call->store, &request, err);
    return reply ? g_steal_pointer(&reply->result) : NULL;
}

static const operation_t classes_describe = {
    .name = "classes_describe",
    .summary = "Say what a class means, for annotators and for the model",
    .params = {project_param, class_param,
               (const param_t[]){
                   {"description", PARAM_STRING, "TEXT", "Empty to remove it", .required = true},
                   {0}}},
    .result = (const param_t[]){{"class", PARAM_STRING, .help = "Its name", .required = true},
                                {"description", PARAM_STRING, .help = "As given", .required = true},
                                {0}},
    .work = describe_class,
};

const operation_t *const class_operations[] = {
    &classes, &classes_describe, &classes_rename, &classes_merge, &classes_split, &classes_remove,
    NULL,
};
