#include "sampler/doors/label_studio/callback.h"

#include "proto/params.h"
#include "sampler/formats/limits.h"

enum {
    MAX_REMEMBERED = 10000
};

/* "LS_PROJECT WHAT PROJECT" to a string. All of it comes again with Label Studio's next calls. */
static GHashTable *memory;
G_LOCK_DEFINE_STATIC(memory);

static char *key_of(const char *project, int64_t ls_project, const char *what)
{
    return g_strdup_printf("%" G_GINT64_FORMAT " %s %s", ls_project, what, project);
}

static void remember(const char *project, int64_t ls_project, const char *what, const char *value)
{
    G_LOCK(memory);
    if (!memory)
        memory = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (g_hash_table_size(memory) == MAX_REMEMBERED)
        g_hash_table_remove_all(memory);
    bool fits = value && *value && strlen(value) <= FORMAT_MAX_NAME;
    g_hash_table_insert(memory, key_of(project, ls_project, what), fits ? g_strdup(value) : NULL);
    G_UNLOCK(memory);
}

static char *recall(const char *project, int64_t ls_project, const char *what)
{
    g_autofree char *key = key_of(project, ls_project, what);
    G_LOCK(memory);
    char *value = memory ? g_strdup(g_hash_table_lookup(memory, key)) : NULL;
    G_UNLOCK(memory);
    return value;
}

static bool matches(const char *pattern, const char *text)
{
    return text && g_regex_match_simple(pattern, text, G_REGEX_DOLLAR_ENDONLY, 0);
}

void callback_note_setup(const char *project, const json_t *body, bool local)
{
    int64_t ls_project = g_ascii_strtoll(params_string(body, "project") ?: "", NULL, 10);
    const char *url = params_string(body, "hostname"), *token = params_string(body, "access_token");
    bool loopback = matches("^https?://(localhost|127\\.0\\.0\\.1|\\[::1\\])(:\\d{1,5})?/?$", url);
    remember(project, ls_project, "url", local && loopback ? url : NULL);
    remember(project, ls_project, "token", matches("^[A-Za-z0-9._-]+$", token) ? token : NULL);
    /* The operator's key opens every project there, so it is not for whoever names one. */
    remember(project, ls_project, "local", local ? "yes" : NULL);
}

void callback_note_project(const char *project, const json_t *ls_project)
{
    const char *version = params_string(ls_project, "model_version");
    int64_t id = params_int(ls_project, "id");
    const json_t *n_predictions = json_object_get(ls_project, "total_predictions_number");
    g_autofree char *known = recall(project, id, "title");
    /* The version may also be that of predictions that were imported, which are not ours to add to.
     */
    bool is_title = matches("(?i)cartal", version) || g_strcmp0(known, version) == 0 ||
                    (n_predictions && !json_integer_value(n_predictions));
    remember(project, id, "title", is_title ? version : NULL);
    remember(project, id, "created_at", params_string(ls_project, "created_at"));
}

json_t *callback_project(const char *project, int64_t ls_project, const char *label_config)
{
    g_autofree char *created_at = recall(project, ls_project, "created_at");
    return json_pack("{s:I, s:s, s:s}", "id", (json_int_t)ls_project, "created_at", created_at,
                     "label_config", label_config);
}

static const char *setting(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

ls_api_t *callback_api(const char *project, int64_t ls_project)
{
    g_autofree char *named = recall(project, ls_project, "url");
    g_autofree char *token = recall(project, ls_project, "token");
    g_autofree char *local = recall(project, ls_project, "local");
    const char *url = setting("LABEL_STUDIO_URL");
    const char *key = url && local ? setting("LABEL_STUDIO_API_KEY") : NULL;
    url = url ? url : named;
    key = key ? key : token;
    return url && key ? ls_api_new(url, key) : NULL;
}

char *callback_title(const char *project, int64_t ls_project, ls_api_t *api)
{
    err_t unused;
    json_auto_t *found = api ? ls_api_project(api, ls_project, NULL, &unused) : NULL;
    g_autofree char *path = g_strdup_printf("/api/ml/?project=%" G_GINT64_FORMAT, ls_project);
    json_auto_t *backends = found ? ls_api_call(api, path, NULL, &unused) : NULL;
    const char *version = params_string(found, "model_version"), *title = NULL;
    for (size_t i = 0; i < json_array_size(backends); i++)
        if (g_strcmp0(params_string(json_array_get(backends, i), "title"), version) == 0)
            title = version;
    if (found)
        callback_note_project(project, found);
    if (backends)
        remember(project, ls_project, "title", title);
    return recall(project, ls_project, "title");
}
