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
