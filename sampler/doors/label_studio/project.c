#include "sampler/doors/label_studio/project.h"

#include "proto/params.h"

enum {
    MAX_TITLE = 50, /* characters */
    HASH_DIGITS = 8,
};

/* A name that is too long is cut, and ends in a hash so that it stays its own. Caller frees. */
static char *title_of(const char *project)
{
    g_autofree char *title = g_strconcat("cartal: ", project, NULL);
    if (g_utf8_strlen(title, -1) <= MAX_TITLE)
        return g_steal_pointer(&title);
    g_autofree char *start = g_utf8_substring(title, 0, MAX_TITLE - HASH_DIGITS - 1);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, project, -1);
    return g_strdup_printf("%s~%.*s", start, HASH_DIGITS, hash);
}

static json_t *create(const remote_t *remote, const char *project, ls_api_t *api, err_t *err)
{
    json_auto_t *settings =
        remote_call(remote, "project_show", json_pack("{s:s}", "project", project), err);
    if (!settings)
        return NULL;
    const char *task = params_string(settings, "task");
    const json_t *classes = json_object_get(settings, "classes");
    bool multiple = g_strcmp0(task, "multilabel") == 0;
    if (!(multiple || g_strcmp0(task, "classify") == 0) || json_array_size(classes) == 0) {
        err_set(err, ERR_CONFLICT, "project '%s' has no classes to offer in Label Studio", project);
        return NULL;
    }
    g_autofree char *config = ls_config_write(classes, multiple);
    const char *guidelines = params_string(settings, "guidelines");
    g_autofree char *html = g_markup_escape_text(guidelines ? guidelines : "", -1);
    g_autofree char *title = title_of(project);
    return ls_api_call(api, "/api/projects/",
                       json_pack("{s:s, s:s, s:s, s:I}", "title", title, "label_config", config,
                                 "expert_instruction", html, "maximum_annotations",
                                 (json_int_t)MAX(1, params_int(settings, "overlap"))),
                       err);
}

json_t *ls_project_find(const remote_t *remote, const char *project, ls_api_t *api, int64_t id,
                        err_t *err)
{
    if (id)
        return ls_api_project(api, id, NULL, err);
    g_autofree char *title = title_of(project);
    g_autofree char *escaped = g_uri_escape_string(title, NULL, FALSE);
    g_autofree char *path = g_strconcat("/api/projects/?page_size=100&title=", escaped, NULL);
    json_auto_t *found = ls_api_call(api, path, NULL, err);
    json_t *each;
    size_t i;
    json_array_foreach (json_object_get(found, "results"), i, each)
        if (g_strcmp0(params_string(each, "title"), title) == 0)
            return json_incref(each);
    return found ? create(remote, project, api, err) : NULL;
}

json_t *ls_project_offer(ls_api_t *api, int64_t id, const json_t *classes, json_t *missing,
                         err_t *err)
{
    json_auto_t *found = ls_api_project(api, id, NULL, err);
    OWNED(ls_config) *config =
        found ? ls_config_parse(params_string(found, "label_config"), err) : NULL;
    if (!config)
        return NULL;
    json_auto_t *offered = json_array(), *added = json_array();
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < config->choices->len; i++) {
        json_array_append_new(offered, json_string(config->choices->pdata[i]));
        g_hash_table_add(names, config->choices->pdata[i]);
    }
    for (size_t i = 0; i < json_array_size(classes); i++)
        if (!g_hash_table_contains(names, json_string_value(json_array_get(classes, i))))
            json_array_append(added, json_array_get(classes, i));
    g_autofree char *ours = ls_config_write(offered, config->multiple);
    if (!json_array_size(added) || !g_str_equal(ours, params_string(found, "label_config"))) {
        json_array_extend(missing, added);
        return json_incref(found);
    }
    /* None is taken away: Label Studio refuses that for a choice that is in use. */
    json_array_extend(offered, added);
    g_autofree char *wider = ls_config_write(offered, config->multiple);
    return ls_api_project(api, id, json_pack("{s:s}", "label_config", wider), err);
}
