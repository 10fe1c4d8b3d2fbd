#include "sampler/server/recovery/replay.h"

#include "sampler/service/operations/lists.h"

typedef struct {
    const remote_t *from, *to;
    const char *project;
    replay_t *counts;
} course_t;

/* Takes the reference to `params`, which may be NULL. */
static json_t *ask(const remote_t *remote, const char *project, const char *op, json_t *params,
                   err_t *err)
{
    params = params ? params : json_object();
    json_object_set_new(params, "project", json_string(project));
    return remote_call(remote, op, params, err);
}

static int tell(const course_t *self, const char *op, json_t *params, err_t *err)
{
    json_auto_t *result = ask(self->to, self->project, op, params, err);
    return result ? 0 : -1;
}

/* Calls `visit`, which may be NULL, for each page of an operation's list, from `cursor` on. */
static int walk(const remote_t *remote, const char *project, const char *op, int64_t cursor,
                int (*visit)(void *context, json_t *page, err_t *err), void *context, err_t *err)
{
    for (;;) {
        json_auto_t *page =
            ask(remote, project, op, json_pack("{s:I}", "cursor", (json_int_t)cursor), err);
        if (!page || (visit && visit(context, page, err) < 0))
            return -1;
        if (!json_object_get(page, "cursor"))
            return 0;
        cursor = params_int(page, "cursor");
    }
}

static int replay_settings(const course_t *self, err_t *err)
{
    json_auto_t *theirs = ask(self->from, self->project, "project_show", NULL, err);
    json_auto_t *ours = theirs ? ask(self->to, self->project, "project_show", NULL, err) : NULL;
    if (!ours)
        return -1;
    /* An open set of classes grows with the labels. */
    if (!params_flag(theirs, "closed"))
        json_object_del(theirs, "classes");
    json_auto_t *changed = json_object();
    for (const param_t *param = setting_params; param->name; param++) {
        json_t *value = json_object_get(theirs, param->name);
        if (value && !json_equal(value, json_object_get(ours, param->name)))
            json_object_set(changed, param->name, value);
    }
    return json_object_size(changed) ? tell(self, "project_set", json_incref(changed), err) : 0;
}

static int import_page(void *course, json_t *page, err_t *err)
{
    json_t *items = json_object_get(page, "items");
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_object_del(json_array_get(items, i), "label"); /* the history has it */
        json_object_del(json_array_get(items, i), "inherited");
    }
    return json_array_size(items) ? tell(course, "import", json_pack("{s:O}", "items", items), err)
                                  : 0;
}

static int replay_items(const course_t *self, err_t *err)
{
    json_auto_t *theirs = ask(self->from, self->project, "status", NULL, err);
    json_auto_t *ours = theirs ? ask(self->to, self->project, "status", NULL, err) : NULL;
    if (!ours)
        return -1;
    if (params_int(theirs, "items") <= params_int(ours, "items"))
        return 0;
    return walk(self->from, self->project, "export", 0, import_page, (void *)self, err);
}

/* Whether one call can make both. */
static bool go_together(const json_t *a, const json_t *b)
{
    static const char *const keys[] = {"kind", "annotator", "final"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (!json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i])))
            return false;
    return true;
}

/* A judgment's label is "BEST,WORST". */
static json_t *judgment_of(const json_t *event)
{
    const char *label = params_string(event, "label"), *comma = label ? strchr(label, ',') : NULL;
    if (!comma)
        return json_null();
    return json_pack("{s:O, s:I, s:I}", "id", json_object_get(event, "id"), "best",
                     (json_int_t)g_ascii_strtoll(label, NULL, 10), "worst",
                     (json_int_t)g_ascii_strtoll(comma + 1, NULL, 10));
}

static int replay_run(const course_t *self, const json_t *events, size_t start, size_t end)
{
    const json_t *first = json_array_get(events, start);
    const char *kind = params_string(first, "kind");
    bool skips = g_strcmp0(kind, "skip") == 0, retracts = g_strcmp0(kind, "retraction") == 0;
    bool judges = g_strcmp0(kind, "judgment") == 0;
    json_t *entries = json_array();
    for (size_t i = start; i < end; i++) {
        const json_t *event = json_array_get(events, i);
        json_t *id = json_object_get(event, "id"), *label = json_object_get(event, "label");
        json_array_append_new(entries, skips || retracts ? json_incref(id)
                                       : judges
                                           ? judgment_of(event)
                                           : json_pack("{s:O, s:O}", "id", id, "label", label));
    }
    const char *op = skips ? "skip" : retracts ? "retract" : judges ? "bws_judge" : "label";
    const char *key = skips || retracts ? "ids" : judges ? "judgments" : "labels";
    json_t *params =
        json_pack("{s:O*, s:o}", "annotator", json_object_get(first, "annotator"), key, entries);
    if (g_str_equal(op, "label") && params_flag(first, "final"))
        json_object_set_new(params, "final", json_true());
    return tell(self, op, params, &(err_t){0});
}

static int replay_page(void *course, json_t *page, err_t *err G_GNUC_UNUSED)
{
    const course_t *self = course;
    const json_t *events = json_object_get(page, "events");
    for (size_t start = 0, end = 0; start < json_array_size(events); start = end) {
        while (end < json_array_size(events) && end - start < LABELS_PER_CALL &&
               (end == start ||
                go_together(json_array_get(events, start), json_array_get(events, end))))
            end++;
        size_t n_failed = 0;
        if (replay_run(self, events, start, end) < 0)
            for (size_t i = start; i < end; i++)
                n_failed += replay_run(self, events, i, i + 1) < 0;
        self->counts->n_failed += n_failed;
        self->counts->n_replayed += end - start - n_failed;
    }
    return 0;
}

static int keep_last(void *last, json_t *page, err_t *err G_GNUC_UNUSED)
{
    json_t *events = json_object_get(page, "events");
    if (json_array_size(events) > 0)
        json_object_update(last, json_array_get(events, json_array_size(events) - 1));
    return 0;
}

json_t *replay_last_event(const remote_t *remote, const char *project, err_t *err)
{
    json_auto_t *last = json_object();
    return walk(remote, project, "history", 0, keep_last, last, err) < 0 ? NULL
                                                                         : g_steal_pointer(&last);
}

bool replay_can_read_items(const remote_t *remote, const char *project)
{
    return walk(remote, project, "export", 0, NULL, NULL, &(err_t){0}) == 0;
}

int replay_project(const remote_t *from, const remote_t *to, const char *project, replay_t *out,
                   err_t *err)
{
    *out = (replay_t){0};
    course_t course = {.from = from, .to = to, .project = project, .counts = out};
    json_auto_t *last = replay_last_event(to, project, err);
    if (!last)
        return -1;
    err_t later;
    int status = replay_settings(&course, err);
    status |= replay_items(&course, status ? &later : err);
    status |= walk(from, project, "history", params_int(last, "event"), replay_page, &course,
                   status ? &later : err);
    return status;
}
