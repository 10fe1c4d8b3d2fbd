/* Prodigy's export. A "reject" of one class is the answer {CLASS: 0}: what the item is not. */
#include "sampler/formats/tools/tool.h"

static bool recognizes(const json_t *shape)
{
    json_t *answer = json_object_get(shape, "answer");
    return json_object_get(shape, "_input_hash") || json_object_get(shape, "_task_hash") ||
           tool_string_is(answer, "accept") || tool_string_is(answer, "reject") ||
           tool_string_is(answer, "ignore") ||
           (json_object_get(json_object_get(shape, "meta"), "item_id") &&
            !json_object_get(shape, "label") && !json_object_get(shape, "id"));
}

static void flatten(json_t *row, flat_t *flat)
{
    json_t *label = json_object_get(row, "accept"), *person = json_object_get(row, "_annotator_id");
    if (!label)
        label = json_object_get(row, "label");
    json_t *answer = json_object_get(row, "answer");
    bool accepted = tool_string_is(answer, "accept"), rejected = tool_string_is(answer, "reject");
    bool spans = json_array_size(json_object_get(row, "spans"));
    json_auto_t *answers = rejected && json_is_string(label)
                               ? json_pack("{s:{s:i}}", "label", json_string_value(label), 0)
                               : json_pack("{s:O?}", "label", accepted ? label : NULL);
    if (spans && !label)
        flat->left = TOOL_LEFT_SPANS;
    else if (rejected && !json_is_string(label))
        flat->left = "rejected choices are no label";
    json_auto_t *annotator = json_incref(person ? person : json_object_get(row, "_session_id"));
    tool_drop(row, "label accept answer options config spans tokens score priority _input_hash "
                   "_task_hash _view_id _session_id _annotator_id _timestamp");
    tool_lift(row, "meta");
    tool_emit(flat, row, answers, annotator);
}

const tool_t tool_prodigy = {"prodigy", recognizes, flatten};
