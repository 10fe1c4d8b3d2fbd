#include "sampler/doors/label_studio/mirror.h"

#include "sampler/formats/span.h"

#include <inttypes.h>

enum {
    /* Of one call, which holds up Redis for as long as it takes. */
    MAX_TASKS = 200,
    MAX_ANNOTATIONS = 25,
};

struct mirror {
    const remote_t *remote;
    const char *project;
    ls_config_t *config;
    int64_t ls_project;
    char *source;
    size_t n_without_text;
};

/* In seconds since 1970, or 0. */
static double time_of(const json_t *object, const char *key)
{
    const char *text = params_string(object, key);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = text ? g_date_time_new_from_iso8601(text, utc) : NULL;
    return time ? (double)g_date_time_to_unix(time) + g_date_time_get_microsecond(time) / 1e6 : 0;
}

json_t *mirror_open_project(const remote_t *remote, const char *project, const ls_config_t *config,
                            err_t *err)
{
    json_t *status = remote_call(remote, "status", json_pack("{s:s}", "project", project), err);
    if (status || err->code != ERR_NOT_FOUND)
        return status;
    json_t *classes = json_array();
    for (unsigned i = 0; i < config->choices->len; i++)
        json_array_append_new(classes, json_string(config->choices->pdata[i]));
    json_t *settings = json_pack("{s:s, s:s, s:o}", "project", project, "task",
                                 config->multiple ? "multilabel" : "classify", "classes", classes);
    json_auto_t *created = remote_call(remote, "project_create", settings, err);
    /* A conflict means that another request was quicker. */
    if (!created && err->code != ERR_CONFLICT)
        return NULL;
    return remote_call(remote, "status", json_pack("{s:s}", "project", project), err);
}

mirror_t *mirror_new(const remote_t *remote, const char *project, const json_t *ls_project,
                     err_t *err)
{
    ls_config_t *config = ls_config_parse(params_string(ls_project, "label_config"), err);
    if (!config)
        return NULL;
    mirror_t *self = g_new(mirror_t, 1);
    *self = (mirror_t){remote, project, config, params_int(ls_project, "id")};
    /* Another installation has the same ids, but not the same times. */
    self->source = g_strdup_printf("label-studio %" PRId64 " %.0f", self->ls_project,
                                   time_of(ls_project, "created_at"));
    return self;
}

void mirror_destroy(mirror_t **self_p)
{
    g_autofree mirror_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    ls_config_destroy(&self->config);
    g_free(self->source);
}

const ls_config_t *mirror_config(const mirror_t *self)
{
    return self->config;
}

size_t mirror_without_text(const mirror_t *self)
{
    return self->n_without_text;
}

json_t *ls_id(const json_t *id)
{
    if (json_is_integer(id))
        return json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(id));
    return json_string(json_string_value(id));
}

static json_t *describe_annotation(const mirror_t *self, const json_t *annotation)
{
    const json_t *author = json_object_get(annotation, "completed_by");
    json_auto_t *user = ls_id(json_is_object(author) ? json_object_get(author, "id") : author);
    return json_pack("{s:o*, s:f, s:s+, s:o*, s:b}", "ref",
                     ls_id(json_object_get(annotation, "id")), "version",
                     time_of(annotation, "updated_at"), "annotator", LS_HOLDER "-",
                     user ? json_string_value(user) : "anonymous", "classes",
                     ls_config_chosen(self->config, json_object_get(annotation, "result")),
                     "skipped", params_flag(annotation, "was_cancelled"));
}

static json_t *text_of(const mirror_t *self, const json_t *task)
{
    return ls_config_text(self->config, json_object_get(task, "data"));
}

static json_t *describe_task(const mirror_t *self, const json_t *task, bool complete)
{
    json_t *annotations = json_array(), *annotation;
    size_t i;
    json_array_foreach (json_object_get(task, "annotations"), i, annotation)
        json_array_append_new(annotations, describe_annotation(self, annotation));
    return json_pack("{s:o*, s:o*, s:o*, s:o, s:o*}", "task", ls_id(json_object_get(task, "id")),
                     "id", ls_id(json_object_get(json_object_get(task, "data"), LS_ITEM_ID)),
                     "text", text_of(self, task), "annotations", annotations, "complete_at",
                     complete ? json_real(time_of(task, "updated_at")) : NULL);
}

/* Adds to *changed. Takes the reference to `entries`. */
static json_t *call_mirror(mirror_t *self, const char *key, json_t *entries, int64_t *changed,
                           err_t *err)
{
    json_t *params = json_pack("{s:s, s:s, s:s, s:o}", "project", self->project, "source",
                               self->source, "holder", LS_HOLDER, key, entries);
    json_t *result = remote_call(self->remote, "mirror", params, err);
    *changed += params_int(result, "changed");
    return result;
}

static json_t *describe_item(const mirror_t *self, const json_t *entry, bool id_taken)
{
    json_t *id = id_taken ? NULL : json_incref(json_object_get(entry, "id"));
    if (!id)
        id = json_sprintf("label-studio-%" PRId64 "-%s", self->ls_project,
                          params_string(entry, "task"));
    return json_pack("{s:o, s:s}", "id", id, "text", params_string(entry, "text"));
}

/* Of the tasks from `start` that one call takes. */
static size_t page_end(const json_t *tasks, size_t start)
{
    size_t end = start, n_annotations = 0;
    while (end < MIN(start + MAX_TASKS, json_array_size(tasks)) && n_annotations < MAX_ANNOTATIONS)
        n_annotations +=
            json_array_size(json_object_get(json_array_get(tasks, end++), "annotations"));
    return end;
}

static int mirror_page(mirror_t *self, const json_t *tasks, size_t start, bool complete,
                       int64_t *changed, err_t *err)
{
    json_auto_t *entries = json_array();
    for (size_t i = start, end = page_end(tasks, start); i < end; i++)
        json_array_append_new(entries, describe_task(self, json_array_get(tasks, i), complete));
    json_auto_t *result = call_mirror(self, "tasks", json_deep_copy(entries), changed, err);
    if (!result)
        return -1;

    json_auto_t *items = json_array(), *again = json_array();
    json_t *unknown;
    size_t i;
    json_array_foreach (json_object_get(result, "unknown"), i, unknown) {
        json_t *entry = json_array_get(entries, (size_t)params_int(unknown, "index"));
        if (span_is_blank(span_of(params_string(entry, "text") ?: ""))) {
            self->n_without_text++;
            continue;
        }
        json_array_append_new(items, describe_item(self, entry, params_flag(unknown, "id_taken")));
        json_array_append(again, entry);
    }
    if (json_array_size(items) == 0)
        return 0;
    json_auto_t *imported =
        remote_call(self->remote, "import",
                    json_pack("{s:s, s:O}", "project", self->project, "items", items), err);
    json_auto_t *retried =
        imported ? call_mirror(self, "tasks", json_incref(again), changed, err) : NULL;
    return retried ? 0 : -1;
}

int64_t mirror_tasks(mirror_t *self, const json_t *tasks, bool complete, err_t *err)
{
    int64_t changed = 0;
    for (size_t start = 0; start < json_array_size(tasks); start = page_end(tasks, start))
        if (mirror_page(self, tasks, start, complete, &changed, err) < 0)
            return -1;
    return changed;
}

int64_t mirror_deletions(mirror_t *self, const json_t *annotations, err_t *err)
{
    int64_t changed = 0;
    for (size_t start = 0; start < json_array_size(annotations); start += MAX_ANNOTATIONS) {
        json_t *refs = json_array();
        for (size_t i = start; i < MIN(start + MAX_ANNOTATIONS, json_array_size(annotations)); i++)
            json_array_append_new(refs,
                                  ls_id(json_object_get(json_array_get(annotations, i), "id")));
        json_auto_t *result = call_mirror(self, "deleted", refs, &changed, err);
        if (!result)
            return -1;
    }
    return changed;
}
