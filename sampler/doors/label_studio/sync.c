#include "sampler/doors/label_studio/sync.h"

#include "sampler/doors/label_studio/mirror.h"

enum {
    PAGE_SIZE = 100,
    LEASE_SECONDS = 7 * 24 * 3600,
    /* A change may be stamped a little before it can be seen. */
    OVERLAP_SECONDS = 30,
};

struct ls_sync {
    const remote_t *remote;
    const char *project;
    ls_api_t *api;
    int64_t ls_project;
    mirror_t *mirror;
    json_t *present; /* its keys are the ids of the items that have a task */
    int64_t since;   /* by Label Studio's clock; 0 before the first pull */
};

static json_t *create_ls_project(const remote_t *remote, const char *project, ls_api_t *api,
                                 err_t *err)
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
    g_autofree char *title = g_strconcat("cartal: ", project, NULL);
    return ls_api_call(api, "/api/projects/",
                       json_pack("{s:s, s:s, s:s, s:I}", "title", title, "label_config", config,
                                 "expert_instruction", html, "maximum_annotations",
                                 (json_int_t)MAX(1, params_int(settings, "overlap"))),
                       err);
}

static json_t *find_ls_project(const remote_t *remote, const char *project, ls_api_t *api,
                               int64_t id, err_t *err)
{
    if (id) {
        g_autofree char *path = g_strdup_printf("/api/projects/%" G_GINT64_FORMAT "/", id);
        return ls_api_call(api, path, NULL, err);
    }
    g_autofree char *title = g_strconcat("cartal: ", project, NULL);
    g_autofree char *escaped = g_uri_escape_string(title, NULL, FALSE);
    g_autofree char *path = g_strconcat("/api/projects/?page_size=100&title=", escaped, NULL);
    json_auto_t *found = ls_api_call(api, path, NULL, err);
    json_t *each;
    size_t i;
    json_array_foreach (json_object_get(found, "results"), i, each)
        if (g_strcmp0(params_string(each, "title"), title) == 0)
            return json_incref(each);
    return found ? create_ls_project(remote, project, api, err) : NULL;
}

ls_sync_t *ls_sync_new(const remote_t *remote, const char *project, ls_api_t *api,
                       int64_t ls_project, err_t *err)
{
    json_auto_t *found = find_ls_project(remote, project, api, ls_project, err);
    OWNED(mirror) *mirror = found ? mirror_new(remote, project, found, err) : NULL;
    json_auto_t *status =
        mirror ? mirror_open_project(remote, project, mirror_config(mirror), err) : NULL;
    if (!status)
        return NULL;
    ls_sync_t *self = g_new(ls_sync_t, 1);
    *self = (ls_sync_t){
        remote, project, api, params_int(found, "id"), g_steal_pointer(&mirror), json_object()};
    return self;
}

void ls_sync_destroy(ls_sync_t **self_p)
{
    g_autofree ls_sync_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    mirror_destroy(&self->mirror);
    json_decref(self->present);
}

int64_t ls_sync_project(const ls_sync_t *self)
{
    return self->ls_project;
}

static json_t *filter(const char *column, const char *type, const char *operator, json_t * value)
{
    return json_pack("{s:s+, s:s, s:s, s:o}", "filter", "filter:tasks:", column, "type", type,
                     "operator", operator, "value", value);
}

/* The first `n` tasks, by id, that pass all `filters`, whose reference it takes. Label Studio's
 * export would do, but it leaves a file on the server each time. */
static json_t *list_tasks(ls_sync_t *self, json_t *filters, int n, err_t *err)
{
    json_auto_t *query = json_pack("{s:{s:s, s:o}, s:[s]}", "filters", "conjunction", "and",
                                   "items", filters, "ordering", "tasks:id");
    g_autofree char *text = json_dumps(query, JSON_COMPACT);
    g_autofree char *escaped = g_uri_escape_string(text, NULL, FALSE);
    g_autofree char *path = g_strdup_printf("/api/tasks/?project=%" G_GINT64_FORMAT
                                            "&fields=all&resolve_uri=false&page_size=%d&query=%s",
                                            self->ls_project, n, escaped);
    return ls_api_call(self->api, path, NULL, err);
}

static json_t *list_changed(ls_sync_t *self, json_int_t after_id, err_t *err)
{
    json_t *filters = json_pack("[o]", filter("id", "Number", "greater", json_integer(after_id)));
    if (self->since) {
        g_autoptr(GDateTime) since = g_date_time_new_from_unix_utc(self->since - OVERLAP_SECONDS);
        g_autofree char *text = g_date_time_format(since, "%Y-%m-%dT%H:%M:%S.000Z");
        json_array_append_new(filters,
                              filter("updated_at", "Datetime", "greater", json_string(text)));
    }
    return list_tasks(self, filters, PAGE_SIZE, err);
}

static int pull(ls_sync_t *self, ls_sync_step_t *step, err_t *err)
{
    int64_t start = ls_api_time(self->api);
    for (json_int_t last = 0;;) {
        json_auto_t *page = list_changed(self, last, err);
        json_t *tasks = json_object_get(page, "tasks"), *task;
        int64_t changed = page ? mirror_tasks(self->mirror, tasks, true, err) : -1;
        if (changed < 0)
            return -1;
        step->pulled += changed;
        json_int_t before = last;
        size_t i;
        json_array_foreach (tasks, i, task) {
            json_auto_t *id = ls_id(json_object_get(json_object_get(task, "data"), LS_ITEM_ID));
            json_object_set_new(self->present, json_string_value(id), json_true());
            last = MAX(last, params_int(task, "id"));
        }
        if (last == before || params_int(page, "total") <= (int64_t)json_array_size(tasks))
            break;
    }
    self->since = start;
    return 0;
}

static int count_open(ls_sync_t *self, ls_sync_step_t *step, err_t *err)
{
    json_t *filters =
        json_pack("[o, o]", filter("total_annotations", "Number", "equal", json_integer(0)),
                  filter("cancelled_annotations", "Number", "equal", json_integer(0)));
    json_auto_t *page = list_tasks(self, filters, 1, err);
    step->open = params_int(page, "total");
    return page ? 0 : -1;
}

/* Up to `n` new tasks. An item whose lease ran out while it waited there comes up again, and only
 * gets its new lease. */
static json_t *lease_tasks(ls_sync_t *self, size_t n, ls_sync_step_t *step, err_t *err)
{
    json_auto_t *tasks = json_array();
    while (json_array_size(tasks) < n) {
        json_t *params =
            json_pack("{s:s, s:s, s:I, s:i}", "project", self->project, "annotator", LS_HOLDER, "n",
                      (json_int_t)(n - json_array_size(tasks)), "ttl", LEASE_SECONDS);
        json_auto_t *batch = remote_call(self->remote, "next", params, err);
        if (!batch)
            return NULL;
        json_t *items = json_object_get(batch, "items"), *item;
        step->exhausted = json_array_size(items) == 0;
        if (step->exhausted)
            break;
        size_t i;
        json_array_foreach (items, i, item)
            if (!json_object_get(self->present, params_string(item, "id")))
                json_array_append_new(tasks, json_pack("{s:{s:s, s:s}}", "data", LS_ITEM_ID,
                                                       params_string(item, "id"),
                                                       mirror_config(self->mirror)->text_key,
                                                       params_string(item, "text")));
    }
    return g_steal_pointer(&tasks);
}

/* If they did arrive after all, the next pull finds them. */
static void release_tasks(ls_sync_t *self, const json_t *tasks)
{
    json_t *ids = json_array();
    for (size_t i = 0; i < json_array_size(tasks); i++)
        json_array_append(
            ids, json_object_get(json_object_get(json_array_get(tasks, i), "data"), LS_ITEM_ID));
    json_t *params =
        json_pack("{s:s, s:s, s:o}", "project", self->project, "annotator", LS_HOLDER, "ids", ids);
    json_decref(remote_call(self->remote, "release", params, &(err_t){0}));
}

static int push(ls_sync_t *self, size_t n, ls_sync_step_t *step, err_t *err)
{
    json_auto_t *tasks = lease_tasks(self, n, step, err);
    if (json_array_size(tasks) == 0)
        return tasks ? 0 : -1;
    g_autofree char *path =
        g_strdup_printf("/api/projects/%" G_GINT64_FORMAT "/import", self->ls_project);
    json_auto_t *imported = ls_api_call(self->api, path, json_incref(tasks), err);
    if (!imported) {
        release_tasks(self, tasks);
        return -1;
    }
    step->pushed = (int64_t)json_array_size(tasks);
    step->open += step->pushed;
    return 0;
}

int ls_sync_step(ls_sync_t *self, int64_t batch, ls_sync_step_t *step, err_t *err)
{
    *step = (ls_sync_step_t){0};
    /* Counted first, so that the labels of whatever is no longer open are in by the end. */
    if (count_open(self, step, err) < 0 || pull(self, step, err) < 0)
        return -1;
    return step->open <= batch / 2 ? push(self, (size_t)(batch - step->open), step, err) : 0;
}
