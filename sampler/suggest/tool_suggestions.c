#include "sampler/suggest/tool_suggestions.h"

#define SUGGESTION ".suggestion"

static void add(json_t *found, const char *question, const json_t *model, json_t *value,
                json_t *score)
{
    if (value && !json_is_null(value))
        json_array_append_new(
            found, json_pack("{s:s, s:s, s:O, s:O*}", "question", question ? question : "label",
                             "model", json_is_string(model) ? json_string_value(model) : "",
                             "value", value, "score", score));
}

static void add_prediction(json_t *found, const json_t *prediction)
{
    size_t i;
    const json_t *result;
    json_array_foreach (json_object_get(prediction, "result"), i, result) {
        const json_t *value = json_object_get(result, "value");
        json_t *choices = json_object_get(value, "choices");
        json_t *score = json_object_get(result, "score");
        if (!json_object_get(value, "start"))
            add(found, json_string_value(json_object_get(result, "from_name")),
                json_object_get(prediction, "model_version"),
                choices ? choices : json_object_get(value, "taxonomy"),
                json_is_number(score) ? score : json_object_get(prediction, "score"));
    }
}

/* An export may list predictions by number only, and hold the one that an annotation began with. */
static json_t *of_label_studio(const json_t *task)
{
    json_t *found = json_array();
    size_t i;
    const json_t *entry;
    json_array_foreach (json_object_get(task, "annotations"), i, entry)
        add_prediction(found, json_object_get(entry, "prediction"));
    json_array_foreach (json_object_get(task, "predictions"), i, entry)
        add_prediction(found, entry);
    return found;
}

static json_t *of_argilla(json_t *record)
{
    json_t *found = json_array(), *value;
    const char *key;
    json_object_foreach (json_object_get(record, "suggestions"), key, value)
        add(found, key, json_object_get(value, "agent"), json_object_get(value, "value"),
            json_object_get(value, "score"));
    json_object_foreach (record, key, value) {
        if (!g_str_has_suffix(key, SUGGESTION))
            continue;
        g_autofree char *question = g_strndup(key, strlen(key) - strlen(SUGGESTION));
        g_autofree char *agent = g_strconcat(key, ".agent", NULL);
        g_autofree char *score = g_strconcat(key, ".score", NULL);
        add(found, question, json_object_get(record, agent), value, json_object_get(record, score));
    }
    return found;
}

json_t *tool_suggestions(const tool_t *tool, json_t *row)
{
    return tool == &tool_label_studio ? of_label_studio(row)
           : tool == &tool_argilla    ? of_argilla(row)
                                      : NULL;
}
