/* Votes that follow annotations in another tool. */
#include "cartography/text/fold.h"
#include "sampler/formats/label.h"
#include "sampler/service/operations/lists.h"
#include "sampler/store/label_rules.h"

#include <inttypes.h>

static const param_t task_params[] = {
    {"task", PARAM_STRING, .required = true},
    {"id", PARAM_STRING},
    {"text", PARAM_STRING},
    {"annotations", PARAM_ARRAY, .fallback = "[]", .max = LABELS_PER_CALL},
    {"complete_at", PARAM_REAL},
    {0},
};

static const param_t annotation_params[] = {
    {"ref", PARAM_STRING, .required = true},
    {"version", PARAM_REAL, .required = true},
    {"annotator", PARAM_STRING, .required = true},
    {"classes", PARAM_STRINGS},
    {"skipped", PARAM_FLAG},
    {0},
};

/* Lua's JSON keeps 14 digits, so a version is stored as text that sorts as the number does. */
static void spell_version(json_t *object, const char *key)
{
    if (json_object_get(object, key))
        json_object_set_new(object, key,
                            json_sprintf("%027.6f", CLAMP(params_real(object, key), 0, 1e19)));
}

static int normalize_annotation(json_t *annotation, err_t *err)
{
    if (params_check((const param_t *[]){annotation_params, NULL}, annotation, err) < 0 ||
        operation_check_names(annotation, err) < 0)
        return -1;
    spell_version(annotation, "version");
    const json_t *classes = json_object_get(annotation, "classes");
    g_autofree char *label = classes ? label_from_json(classes, err) : g_strdup("");
    if (label && *label && !params_flag(annotation, "skipped"))
        json_object_set_new(annotation, "label", json_string(label));
    json_object_del(annotation, "classes");
    return label ? 0 : -1;
}

static int normalize_task(json_t *task, err_t *err)
{
    if (params_check((const param_t *[]){task_params, NULL}, task, err) < 0)
        return -1;
    spell_version(task, "complete_at");
    const char *text = params_string(task, "text");
    if (text)
        json_object_set_new(task, "fingerprint",
                            json_sprintf("%016" PRIx64, text_fingerprint(text, strlen(text))));
    json_object_del(task, "text");
    json_t *annotation;
    size_t i;
    json_array_foreach (json_object_get(task, "annotations"), i, annotation)
        if (normalize_annotation(annotation, err) < 0)
            return err_prefix(err, "annotations[%zu]", i);
    return 0;
}

/* An empty answer is left to mirror.lua: where no class cannot apply, it is just no label. */
static int admit_labels(json_t *params, const json_t *task, err_t *err)
{
    g_autofree char *place = g_strconcat("task ", params_string(task, "task"), NULL);
    json_t *annotation;
    size_t i;
    json_array_foreach (json_object_get(task, "annotations"), i, annotation) {
        const char *label = params_string(annotation, "label");
        if (label && !g_str_equal(label, LABEL_NONE) &&
            label_admit_any(params, label, place, err) < 0)
            return -1;
    }
    return 0;
}

static void start_mirror(call_t *call)
{
    json_t *task;
    size_t i;
    json_array_foreach (json_object_get(call->params, "tasks"), i, task) {
        err_t err;
        if (normalize_task(task, &err) < 0 || admit_labels(call->params, task, &err) < 0) {
            err_prefix(&err, "tasks[%zu]", i);
            call_fail(call, &err);
            return;
        }
    }
    call_forward(call, "mirror");
}

static const param_t mirror_params[] = {
    {"source", PARAM_STRING, "NAME", "The place within which tasks and refs are unique",
     .required = true},
    {"tasks", PARAM_ARRAY, "JSON",
     "Of {task, id, text, annotations: [{ref, version, annotator, classes, skipped}], "
     "complete_at}. "
     "A newer version wins. With complete_at, annotations up to that version that are not listed "
     "were deleted",
     .max = LABELS_PER_CALL},
    {"deleted", PARAM_STRINGS, "REF", "Annotations that were deleted", .max = LABELS_PER_CALL},
    {"holder", PARAM_STRING, "NAME", "Whose leases the votes answer"},
    {0},
};

static const param_t mirror_result[] = {
    {"changed", PARAM_INT, .help = "Votes added, changed or withdrawn", .required = true},
    {"unknown", PARAM_ARRAY, .help = "Of {index, id_taken}: the tasks that match no item",
     .required = true},
    {0},
};

static const operation_t mirror = {
    .name = "mirror",
    .summary = "Keep votes in step with annotations that live in another tool",
    .params = {project_param, mirror_params},
    .result = mirror_result,
    .start = start_mirror,
};

const operation_t *const mirror_operations[] = {&mirror, NULL};
