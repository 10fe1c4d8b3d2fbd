#include "sampler/doors/label_studio/backend.h"

#include "sampler/doors/label_studio/callback.h"
#include "sampler/doors/label_studio/mirror.h"
#include "sampler/doors/label_studio/predictions.h"

enum {
    PAGE_SIZE = 100
};

static json_t *health(const remote_t *remote G_GNUC_UNUSED, const char *project G_GNUC_UNUSED,
                      const json_t *body G_GNUC_UNUSED, err_t *err G_GNUC_UNUSED)
{
    return json_pack("{s:s, s:s}", "status", "UP", "model_class", "cartal");
}

static json_t *setup(const remote_t *remote, const char *project, const json_t *body, err_t *err)
{
    OWNED(ls_config) *config = ls_config_parse(params_string(body, "schema"), err);
    json_auto_t *status = config ? mirror_open_project(remote, project, config, err) : NULL;
    return status ? json_pack("{s:o}", "model_version", predictions_version(status)) : NULL;
}

/* The bulk event has lists under the same singular keys. */
static json_t *as_list(json_t *value)
{
    return json_is_array(value) ? json_incref(value) : json_pack("[O*]", value);
}

/* The event's tasks, each with the event's annotations of it. */
static json_t *annotated_tasks(const json_t *body)
{
    json_auto_t *tasks = as_list(json_object_get(body, "task"));
    json_auto_t *annotations = as_list(json_object_get(body, "annotation"));
    json_auto_t *by_id = json_object();
    json_t *annotated = json_array(), *each;
    size_t i;
    json_array_foreach (tasks, i, each) {
        json_auto_t *id = ls_id(json_object_get(each, "id"));
        json_object_set(by_id, json_string_value(id), json_object_get(each, "data"));
    }
    json_array_foreach (annotations, i, each) {
        json_auto_t *id = ls_id(json_object_get(each, "task"));
        json_array_append_new(annotated, json_pack("{s:O*, s:O*, s:[O]}", "id", id, "data",
                                                   json_object_get(by_id, json_string_value(id)),
                                                   "annotations", each));
    }
    return annotated;
}

static int64_t take_annotations(mirror_t *mirror, const json_t *body, err_t *err)
{
    json_auto_t *tasks = annotated_tasks(body);
    return mirror_tasks(mirror, tasks, false, err);
}

static int64_t take_deletions(mirror_t *mirror, const json_t *body, err_t *err)
{
    return mirror_deletions(mirror, json_object_get(body, "annotations"), err);
}

static int64_t take_tasks(mirror_t *mirror, const json_t *body, err_t *err)
{
    return mirror_tasks(mirror, json_object_get(body, "tasks"), false, err);
}

/* The event has tasks without their annotations, and no other event follows. */
static int64_t fetch_annotations(mirror_t *mirror, ls_api_t *api, const json_t *body, err_t *err)
{
    const json_t *created = json_object_get(body, "tasks");
    int64_t after = INT64_MAX, last = 0, changed = 0;
    for (size_t i = 0; i < json_array_size(created); i++) {
        int64_t id = MAX(params_int(json_array_get(created, i), "id"), 1);
        after = MIN(after, id - 1);
        last = MAX(last, id);
    }
    while (after < last) {
        json_t *filters =
            json_pack("[o, o]", ls_api_filter("id", "Number", "greater", json_integer(after)),
                      ls_api_filter("annotators", "List", "empty", json_false()));
        json_auto_t *page = ls_api_tasks(api, params_int(json_object_get(body, "project"), "id"),
                                         filters, PAGE_SIZE, err);
        const json_t *tasks = json_object_get(page, "tasks");
        int64_t taken = page ? mirror_tasks(mirror, tasks, false, err) : -1;
        if (taken < 0)
            return -1;
        changed += taken;
        int64_t reached = params_int(json_array_get(tasks, PAGE_SIZE - 1), "id");
        after = reached > after ? reached : last;
    }
    return changed;
}

/* A failure is only logged: Label Studio turns off a webhook that keeps failing. */
static int64_t take_imported(mirror_t *mirror, const char *project, const json_t *body)
{
    const json_t *ls_project = json_object_get(body, "project");
    if (!params_int(ls_project, "total_annotations_number"))
        return 0;
    OWNED(ls_api) *api = callback_api(project, params_int(ls_project, "id"));
    err_t err = {0};
    int64_t changed = api ? fetch_annotations(mirror, api, body, &err) : -1;
    if (changed < 0)
        g_message("project %s: annotations that were imported into Label Studio arrive with the "
                  "next Retrieve Predictions%s%s",
                  project, api ? ", since " : "", err.message);
    return MAX(changed, 0);
}

/* TASKS_DELETED is left out: people tidy finished tasks away, and that takes no label back. */
static const struct {
    const char *action;
    int64_t (*take)(mirror_t *mirror, const json_t *body, err_t *err);
} events[] = {
    {"ANNOTATION_CREATED", take_annotations},
    {"ANNOTATION_UPDATED", take_annotations},
    {"ANNOTATIONS_CREATED", take_annotations},
    {"ANNOTATIONS_DELETED", take_deletions},
    {"TASKS_CREATED", take_tasks},
};

static json_t *start_training(const remote_t *remote, const char *project, err_t *err)
{
    json_auto_t *round =
        remote_call(remote, "round_start", json_pack("{s:s}", "project", project), err);
    return round ? json_pack("{s:o}", "job", predictions_version(round)) : NULL;
}

static json_t *webhook(const remote_t *remote, const char *project, const json_t *body, err_t *err)
{
    const char *action = params_string(body, "action");
    if (json_is_object(json_object_get(body, "project")))
        callback_note_project(project, json_object_get(body, "project"));
    if (g_strcmp0(action, "START_TRAINING") == 0)
        return start_training(remote, project, err);
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
        if (g_strcmp0(action, events[i].action) != 0)
            continue;
        const json_t *ls_project = json_object_get(body, "project");
        if (!ls_project) {
            err_set(err, ERR_INPUT, "the webhook has no payload: turn on \"Send payload\"");
            return NULL;
        }
        OWNED(mirror) *mirror = mirror_new(remote, project, ls_project, err);
        int64_t changed = mirror ? events[i].take(mirror, body, err) : -1;
        if (changed < 0)
            return NULL;
        if (mirror_without_text(mirror))
            g_message(
                "project %s: %zu tasks of Label Studio have no text under %s, and are left out",
                project, mirror_without_text(mirror), mirror_config(mirror)->text_value);
        changed += events[i].take == take_tasks ? take_imported(mirror, project, body) : 0;
        return json_pack("{s:I}", "changed", (json_int_t)changed);
    }
    return json_pack("{s:i}", "changed", 0);
}

const ls_backend_call_t *ls_backend_find(const char *name)
{
    static const ls_backend_call_t calls[] = {
        {"health", "GET", health},
        {"setup", "POST", setup},
        {"predict", "POST", predictions_answer},
        {"webhook", "POST", webhook},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (g_str_equal(name, calls[i].name))
            return &calls[i];
    return NULL;
}
