/* doccano's JSONL export. Older versions say "data", "labels", or "annotations" with label ids. */
#include "sampler/formats/tools/tool.h"

static bool recognizes(const json_t *shape)
{
    json_t *annotations = json_object_get(shape, "annotations"),
           *first = json_array_get(annotations, 0);
    bool has_id = json_object_get(shape, "id"), has_text = json_object_get(shape, "text");
    bool commented = json_is_array(json_object_get(shape, "Comments"));
    if (json_is_array(json_object_get(shape, "label")))
        return commented || (has_id ? json_is_string(json_object_get(shape, "data")) && !has_text
                                    : json_object_get(shape, "item_id") != NULL);
    if (commented && json_is_array(json_object_get(shape, "entities")))
        return true;
    return annotations && (json_object_get(shape, "annotation_approver") ||
                           (json_object_get(first, "label") && json_object_get(first, "user")));
}

/* Each entry is one class from one person. */
static void emit_annotations(json_t *row, const json_t *annotations, flat_t *flat)
{
    json_auto_t *by_person = json_object();
    json_t *entry, *answers;
    size_t i;
    json_array_foreach (annotations, i, entry) {
        json_t *user = json_object_get(entry, "user");
        g_autofree char *person =
            json_is_integer(user) ? g_strdup_printf("%lld", json_integer_value(user))
                                  : g_strdup(json_is_string(user) ? json_string_value(user) : "");
        if (!json_object_get(by_person, person))
            json_object_set_new(by_person, person, json_pack("{s:[]}", "label"));
        json_array_append(json_object_get(json_object_get(by_person, person), "label"),
                          json_object_get(entry, "label"));
    }
    const char *person;
    json_object_foreach (by_person, person, answers) {
        json_auto_t *annotator = json_string(person);
        tool_emit(flat, row, answers, annotator);
    }
}

static void flatten(json_t *row, flat_t *flat)
{
    json_auto_t *annotations = json_incref(json_object_get(row, "annotations"));
    json_t *label = json_object_get(row, "label");
    label = label ? label : json_object_get(row, "labels");
    json_auto_t *answers =
        json_pack("{s:O?}", "label", label ? label : json_object_get(row, "cats"));
    if (json_array_size(json_object_get(row, "entities")))
        flat->left = TOOL_LEFT_SPANS;
    tool_drop(row, "label labels cats annotations annotation_approver Comments");
    tool_lift(row, "meta");
    bool spans = json_object_get(json_array_get(annotations, 0), "start_offset");
    if (spans)
        flat->left = TOOL_LEFT_SPANS;
    if (json_array_size(annotations) && !spans)
        emit_annotations(row, annotations, flat);
    else
        tool_emit(flat, row, answers, NULL);
}

const tool_t tool_doccano = {"doccano", recognizes, flatten};
