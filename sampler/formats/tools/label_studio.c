/* Label Studio's exports. JSON has a task a row; JSON-MIN has a flat row for each annotation. */
#include "sampler/formats/parse/names.h"
#include "sampler/formats/tools/tool.h"

static bool recognizes(const json_t *shape)
{
    if (json_object_get(shape, "annotation_id") && json_object_get(shape, "lead_time"))
        return true;
    return json_is_object(json_object_get(shape, "data")) &&
           (json_is_array(json_object_get(shape, "annotations")) ||
            json_is_array(json_object_get(shape, "completions")) ||
            json_is_array(json_object_get(shape, "predictions")) ||
            json_object_size(shape) == 1 + (json_object_get(shape, "id") != NULL));
}

/* What a control says of the whole text. NULL for marked spans and free text. */
static json_t *label_of(json_t *value)
{
    static const char *const keys[] = {"choices", "number", "rating", "taxonomy"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && !json_object_get(value, "start"); i++)
        if (json_object_get(value, keys[i]))
            return json_object_get(value, keys[i]);
    return NULL;
}

static bool is_skip(const json_t *annotation)
{
    return json_is_true(json_object_get(annotation, "was_cancelled")) ||
           json_is_true(json_object_get(annotation, "skipped"));
}

static json_t *answers_of(const json_t *annotation, flat_t *flat)
{
    json_t *answers = json_object(), *result;
    size_t i;
    json_array_foreach (json_object_get(annotation, "result"), i, result) {
        const char *control = json_string_value(json_object_get(result, "from_name"));
        json_t *label = label_of(json_object_get(result, "value"));
        if (label)
            json_object_set(answers, control ? control : "label", label);
        else
            flat->left = TOOL_LEFT_SPANS;
    }
    return answers;
}

static json_t *person_of(const json_t *person)
{
    if (!json_is_object(person))
        return (json_t *)person;
    json_t *email = json_object_get(person, "email");
    return email ? email : json_object_get(person, "id");
}

static void mark(json_t *row, const char *key, bool value)
{
    json_object_set_new(row, key, json_boolean(value));
}

/* Those with answers, or those without. */
static void emit_annotations(json_t *columns, const json_t *annotations, bool answered,
                             flat_t *flat)
{
    for (size_t i = 0; i < json_array_size(annotations); i++) {
        const json_t *annotation = json_array_get(annotations, i);
        json_auto_t *answers = is_skip(annotation) ? NULL : answers_of(annotation, flat);
        if (!answers || (json_object_size(answers) > 0) != answered)
            continue;
        json_t *row = tool_emit(flat, columns, answers,
                                person_of(json_object_get(annotation, "completed_by")));
        mark(row, "submitted", true);
        mark(row, "spare", !answered && json_array_size(flat->rows) > 1);
    }
}

static void flatten_task(json_t *task, flat_t *flat)
{
    json_t *columns = json_object_get(task, "data");
    json_object_update_missing(columns, json_object_get(task, "meta"));
    if (!json_object_get(columns, "id") && json_object_get(task, "id"))
        json_object_set(columns, "id", json_object_get(task, "id"));
    /* The key that a plain text file's lines get. */
    if (!json_object_get(columns, "text") && json_object_get(columns, "$undefined$"))
        json_object_set(columns, "text", json_object_get(columns, "$undefined$"));
    json_object_del(columns, "$undefined$");
    json_t *annotations = json_object_get(task, "annotations");
    if (!annotations)
        annotations = json_object_get(task, "completions");
    emit_annotations(columns, annotations, true, flat);
    emit_annotations(columns, annotations, false, flat);
    if (!json_array_size(flat->rows))
        tool_emit(flat, columns, NULL, NULL);
}

static bool names_the_text(const char *name)
{
    g_autofree char *key = name_key(span_of(name));
    return name_rank(key, ROLE_TEXT) >= NAME_USUAL;
}

/* The keys are the task's data, "id", the answers, and then "annotator" and its like. */
static void flatten_minimal(json_t *row, flat_t *flat)
{
    json_auto_t *annotator = json_incref(person_of(json_object_get(row, "annotator")));
    json_auto_t *answers = json_object();
    bool annotated = json_object_get(row, "annotation_id") || annotator, after_id = false;
    tool_drop(row, "annotator annotation_id created_at updated_at lead_time agreement");
    const char *key;
    json_t *value;
    void *place;
    json_object_foreach_safe (row, place, key, value) {
        json_t *label = json_is_object(value) ? label_of(value) : value;
        if (json_is_object(json_array_get(value, 0)))
            label = label_of(json_array_get(value, 0));
        if (annotated && after_id && !label)
            flat->left = TOOL_LEFT_SPANS;
        bool answer =
            annotated && after_id && label && strcmp(key, "item_id") != 0 && !names_the_text(key);
        after_id |= strcmp(key, "id") == 0;
        if (answer) {
            json_object_set(answers, key, label);
            json_object_del(row, key);
        }
    }
    mark(tool_emit(flat, row, answers, annotator), "submitted", annotated);
}

static void flatten(json_t *row, flat_t *flat)
{
    if (json_is_object(json_object_get(row, "data")))
        flatten_task(row, flat);
    else
        flatten_minimal(row, flat);
}

const tool_t tool_label_studio = {"label-studio", recognizes, flatten};
