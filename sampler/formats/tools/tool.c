#include "sampler/formats/tools/tool.h"

static const tool_t *const tools[] = {
    &tool_label_studio, &tool_prodigy, &tool_argilla, &tool_doccano, NULL,
};

const tool_t *tool_by_name(const char *name)
{
    const tool_t *const *tool = tools;
    while (*tool && strcmp((*tool)->name, name) != 0)
        tool++;
    return *tool;
}

const tool_t *tool_by_shape(const json_t *shape)
{
    const tool_t *const *tool = tools;
    while (*tool && !(*tool)->recognizes(shape))
        tool++;
    return *tool;
}

json_t *tool_emit(flat_t *flat, json_t *columns, json_t *answers, json_t *annotator)
{
    json_t *own = json_copy(columns), *id = json_object_get(columns, "item_id");
    if (id && !json_is_null(id)) {
        json_object_set(own, "id", id);
        json_object_del(own, "item_id");
    }
    if (annotator)
        json_object_set(own, "annotator", annotator);
    json_t *row = json_pack("{s:o, s:O*}", "columns", own, "answers", answers);
    json_array_append_new(flat->rows, row);
    return row;
}

void tool_drop(json_t *object, const char *keys)
{
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);
    for (char **name = names; *name; name++)
        json_object_del(object, *name);
}

void tool_lift(json_t *row, const char *key)
{
    json_auto_t *inner = json_incref(json_object_get(row, key));
    if (!json_is_object(inner))
        return;
    json_object_del(row, key);
    json_object_update_missing(row, inner);
}

bool tool_string_is(const json_t *value, const char *string)
{
    return g_strcmp0(json_string_value(value), string) == 0;
}
