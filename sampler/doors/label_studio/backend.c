#include "sampler/doors/label_studio/backend.h"

#include "sampler/doors/label_studio/mirror.h"

#include <math.h>

enum {
    TEXTS_PER_CALL = 500
};

/* Label Studio asks again for a task's prediction only when this has changed. */
static json_t *model_version(const json_t *status_or_scores)
{
    return json_sprintf("round-%" G_GINT64_FORMAT, params_int(status_or_scores, "round"));
}

static json_t *health(const remote_t *remote G_GNUC_UNUSED, const char *project G_GNUC_UNUSED,
                      const json_t *body G_GNUC_UNUSED, err_t *err G_GNUC_UNUSED)
{
    return json_pack("{s:s, s:s}", "status", "UP", "model_class", "cartal");
}

static json_t *setup(const remote_t *remote, const char *project, const json_t *body, err_t *err)
{
    OWNED(ls_config) *config = ls_config_parse(params_string(body, "schema"), err);
    json_auto_t *status = config ? mirror_open_project(remote, project, config, err) : NULL;
    return status ? json_pack("{s:o}", "model_version", model_version(status)) : NULL;
}

/* Label Studio serves the lowest score first, and shows it as a number from 0 to 1. */
static json_t *describe_prediction(const ls_config_t *config, const json_t *scores, size_t i)
{
    const json_t *item = json_array_get(json_object_get(scores, "predictions"), i);
    return json_pack("{s:o, s:f, s:o}", "model_version", model_version(scores), "score",
                     0.5 - atan(params_real(item, "score")) / G_PI, "result",
                     ls_config_result(config, json_object_get(item, "label")));
}

static json_t *predict(const remote_t *remote, const char *project, const json_t *body, err_t *err)
{
    OWNED(ls_config) *config = ls_config_parse(params_string(body, "label_config"), err);
    if (!config)
        return NULL;
    const json_t *tasks = json_object_get(body, "tasks");
    json_auto_t *results = json_array();
    for (size_t start = 0; start < json_array_size(tasks); start += TEXTS_PER_CALL) {
        size_t n = MIN(TEXTS_PER_CALL, json_array_size(tasks) - start);
        json_t *texts = json_array();
        /* Results match tasks by position, so a task without a text gets one too. */
        for (size_t i = start; i < start + n; i++) {
            const char *text =
                ls_config_text(config, json_object_get(json_array_get(tasks, i), "data"));
            json_array_append_new(texts, json_string(text ? text : ""));
        }
        json_auto_t *scores = remote_call(
            remote, "predict", json_pack("{s:s, s:o}", "project", project, "texts", texts), err);
        if (!scores)
            return NULL;
        for (size_t i = 0; i < n; i++)
            json_array_append_new(results, describe_prediction(config, scores, i));
    }
    return json_pack("{s:O}", "results", results);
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
    return round ? json_pack("{s:o}", "job", model_version(round)) : NULL;
}

static json_t *webhook(const remote_t *remote, const char *project, const json_t *body, err_t *err)
{
    const char *action = params_string(body, "action");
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
        return changed < 0 ? NULL : json_pack("{s:I}", "changed", (json_int_t)changed);
    }
    return json_pack("{s:i}", "changed", 0);
}

const ls_backend_call_t *ls_backend_find(const char *name)
{
    static const ls_backend_call_t calls[] = {
        {"health", "GET", health},
        {"setup", "POST", setup},
        {"predict", "POST", predict},
        {"webhook", "POST", webhook},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (g_str_equal(name, calls[i].name))
            return &calls[i];
    return NULL;
}
