#include "sampler/doors/label_studio/sync.h"

#include "sampler/doors/label_studio/mirror.h"
#include "sampler/doors/label_studio/project.h"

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
    json_t *noted;   /* its keys are the notes that were given */
    const progress_t *progress;
};

ls_sync_t *ls_sync_new(const remote_t *remote, const char *project, ls_api_t *api,
                       int64_t ls_project, const progress_t *progress, err_t *err)
{
    json_auto_t *found = ls_project_find(remote, project, api, ls_project, err);
    OWNED(mirror) *mirror = found ? mirror_new(remote, project, found, err) : NULL;
    json_auto_t *status =
        mirror ? mirror_open_project(remote, project, mirror_config(mirror), err) : NULL;
    if (!status)
        return NULL;
    ls_sync_t *self = g_new(ls_sync_t, 1);
    *self = (ls_sync_t){.remote = remote,
                        .project = project,
                        .api = api,
                        .ls_project = params_int(found, "id"),
                        .mirror = g_steal_pointer(&mirror),
                        .present = json_object(),
                        .noted = json_object(),
                        .progress = progress};
    return self;
}

void ls_sync_destroy(ls_sync_t **self_p)
{
    g_autofree ls_sync_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    mirror_destroy(&self->mirror);
    json_decref(self->present);
    json_decref(self->noted);
}

int64_t ls_sync_project(const ls_sync_t *self)
{
    return self->ls_project;
}

/* Takes `note`. */
static void note_once(ls_sync_t *self, char *note)
{
    if (!json_object_get(self->noted, note))
        progress_note(self->progress, "%s", note);
    json_object_set_new_nocheck(self->noted, note, json_true());
    g_free(note);
}

/* Classes are added on either side while we run. */
static int refresh(ls_sync_t *self, err_t *err)
{
    json_auto_t *status =
        remote_call(self->remote, "status", json_pack("{s:s}", "project", self->project), err);
    json_auto_t *missing = json_array();
    json_auto_t *found = status ? ls_project_offer(self->api, self->ls_project,
                                                   json_object_get(status, "classes"), missing, err)
                                : NULL;
    mirror_t *mirror = found ? mirror_new(self->remote, self->project, found, err) : NULL;
    if (!mirror)
        return -1;
    mirror_destroy(&self->mirror);
    self->mirror = mirror;
    const ls_config_t *config = mirror_config(mirror);
    if (json_array_size(missing) && config->choices->len)
        note_once(self, g_strdup_printf("Label Studio does not offer %zu of the classes, such as "
                                        "\"%s\"; add them to its labeling setup",
                                        json_array_size(missing),
                                        json_string_value(json_array_get(missing, 0))));
    if (config->n_controls > 1)
        note_once(self,
                  g_strdup_printf(
                      "of the %u questions in Label Studio, only the first, \"%s\", gives labels",
                      config->n_controls, config->from_name));
    return 0;
}

static json_t *list_changed(ls_sync_t *self, json_int_t after_id, err_t *err)
{
    json_t *filters =
        json_pack("[o]", ls_api_filter("id", "Number", "greater", json_integer(after_id)));
    if (self->since) {
        g_autoptr(GDateTime) since = g_date_time_new_from_unix_utc(self->since - OVERLAP_SECONDS);
        g_autofree char *text = g_date_time_format(since, "%Y-%m-%dT%H:%M:%S.000Z");
        json_array_append_new(
            filters, ls_api_filter("updated_at", "Datetime", "greater", json_string(text)));
    }
    return ls_api_tasks(self->api, self->ls_project, filters, PAGE_SIZE, err);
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
    if (mirror_without_text(self->mirror))
        note_once(self, g_strdup_printf("tasks whose data has no text under %s are left out",
                                        mirror_config(self->mirror)->text_value));
    return 0;
}

static int count_open(ls_sync_t *self, ls_sync_step_t *step, err_t *err)
{
    json_t *filters =
        json_pack("[o, o]", ls_api_filter("total_annotations", "Number", "equal", json_integer(0)),
                  ls_api_filter("cancelled_annotations", "Number", "equal", json_integer(0)));
    json_auto_t *page = ls_api_tasks(self->api, self->ls_project, filters, 1, err);
    step->open = params_int(page, "total");
    return page ? 0 : -1;
}

static json_t *task_of(const ls_sync_t *self, const json_t *item)
{
    json_t *data = json_pack("{s:s}", LS_ITEM_ID, params_string(item, "id"));
    json_object_update_new(
        data, ls_config_data(mirror_config(self->mirror), params_string(item, "text")));
    return json_pack("{s:o}", "data", data);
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
                json_array_append_new(tasks, task_of(self, item));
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
    const ls_config_t *config = mirror_config(self->mirror);
    json_auto_t *trial = ls_config_data(config, "");
    if (n && !trial)
        return err_set(err, ERR_INPUT,
                       "cannot push a text into \"%s\"; show one key of the data, or add -n 0 to "
                       "only take labels back",
                       config->text_value);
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
    if (refresh(self, err) < 0 || count_open(self, step, err) < 0 || pull(self, step, err) < 0)
        return -1;
    return step->open <= batch / 2 ? push(self, (size_t)(batch - step->open), step, err) : 0;
}
