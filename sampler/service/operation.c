#include "sampler/service/operation.h"

enum {
    MAX_PROJECT_NAME = 64,
    MAX_ANNOTATOR_NAME = 256,
};

const param_t project_param[] = {
    {"project", PARAM_STRING, "NAME", "The project", .required = true},
    {0},
};

const param_t annotator_param[] = {
    {"annotator", PARAM_STRING, "NAME", "Who is labeling", .required = true},
    {0},
};

const operation_t *operation_table_find(const operation_list_t *table, const char *name)
{
    for (const operation_list_t *list = table; *list; list++)
        for (const operation_t *const *operation = *list; *operation; operation++)
            if (strcmp((*operation)->name, name) == 0)
                return *operation;
    return NULL;
}

/* A name goes into keys, patterns and URLs as it is. */
static bool is_project_name(const char *name)
{
    if (!g_unichar_isalnum(g_utf8_get_char(name)) || g_utf8_strlen(name, -1) > MAX_PROJECT_NAME)
        return false;
    for (const char *at = name; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (!g_unichar_isalnum(c) && !g_unichar_ismark(c) && !strchr("-_.", *at))
            return false;
    }
    return true;
}

int operation_check_names(const json_t *params, err_t *err)
{
    const char *project = params_string(params, "project");
    if (project && !is_project_name(project))
        return err_set(err, ERR_USAGE,
                       "\"%.100s\" cannot name a project: use up to %d letters, digits, dots, "
                       "dashes and underscores, and start with a letter or digit",
                       project, MAX_PROJECT_NAME);
    const char *annotator = params_string(params, "annotator");
    if (annotator && (!*annotator || strlen(annotator) > MAX_ANNOTATOR_NAME))
        return err_set(err, ERR_USAGE, "an annotator's name must have from 1 to %d bytes",
                       MAX_ANNOTATOR_NAME);
    return 0;
}

int operation_authorize(const call_t *call, err_t *err)
{
    const caller_t *caller = &call->caller;
    const operation_t *operation = call->operation;
    /* Of what concerns no single project, one project's admin gets only what annotators get. */
    bool has_project = params_find(operation->params, "project");
    bool out_of_scope = caller->role == ROLE_ADMIN && caller->project && !has_project;
    role_t role = out_of_scope ? ROLE_ANNOTATOR : caller->role;
    if (!(role & (ROLE_ADMIN | operation->roles)))
        return err_set(err, ERR_DENIED, "this token may not call %s", operation->name);
    const char *project = params_string(call->params, "project");
    if (caller->project && project && strcmp(caller->project, project) != 0)
        return err_set(err, ERR_DENIED, "this token is for the project \"%s\"", caller->project);
    if (caller->project && has_project)
        json_object_set_new(call->params, "project", json_string(caller->project));
    if (!caller->annotator || !params_find(operation->params, "annotator"))
        return 0;
    const char *annotator = params_string(call->params, "annotator");
    if (annotator && strcmp(annotator, caller->annotator) != 0)
        return err_set(err, ERR_DENIED, "this token is for the annotator \"%s\"",
                       caller->annotator);
    json_object_set_new(call->params, "annotator", json_string(caller->annotator));
    return 0;
}
