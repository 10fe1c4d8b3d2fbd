/* Argilla 2's records, nested or flattened. Responses are labels; suggestions are a model's. */
#include "sampler/formats/tools/tool.h"

#define RESPONSES ".responses"

static bool recognizes(const json_t *shape)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)shape, key, value)
        if (g_str_has_suffix(key, RESPONSES ".users"))
            return true;
    return json_object_get(shape, "_server_id") ||
           (json_is_object(json_object_get(shape, "fields")) &&
            (json_object_get(shape, "responses") || json_object_get(shape, "suggestions")));
}

static void add_response(json_t *by_person, const char *question, json_t *value, const json_t *user,
                         const json_t *status)
{
    const char *person = json_is_string(user) ? json_string_value(user) : "";
    if (!value || (json_is_string(status) && !tool_string_is(status, "submitted")))
        return;
    if (!json_object_get(by_person, person))
        json_object_set_new(by_person, person, json_object());
    json_object_set(json_object_get(by_person, person), question, value);
}

/* A nested response has no status of its own, so only its record's tells a draft. */
static void collect_nested(json_t *row, json_t *by_person, flat_t *flat)
{
    bool pending = tool_string_is(json_object_get(row, "status"), "pending");
    const char *question;
    json_t *responses, *response;
    size_t i;
    json_object_foreach (json_object_get(row, "responses"), question, responses)
        json_array_foreach (responses, i, response) {
            json_t *status = json_object_get(response, "status");
            if (pending && !json_is_string(status))
                flat->left = "a pending record's responses may be drafts, so they are no label; "
                             "an export with flatten=True tells which were submitted";
            else
                add_response(by_person, question, json_object_get(response, "value"),
                             json_object_get(response, "user_id"), status);
        }
}

/* Parallel lists: Q.responses, Q.responses.users and Q.responses.status. */
static void collect_flattened(json_t *row, json_t *by_person)
{
    const char *key;
    json_t *values;
    json_object_foreach (row, key, values) {
        if (!g_str_has_suffix(key, RESPONSES))
            continue;
        g_autofree char *question = g_strndup(key, strlen(key) - strlen(RESPONSES));
        g_autofree char *users = g_strconcat(key, ".users", NULL);
        g_autofree char *statuses = g_strconcat(key, ".status", NULL);
        for (size_t i = 0; i < json_array_size(values); i++)
            add_response(by_person, question, json_array_get(values, i),
                         json_array_get(json_object_get(row, users), i),
                         json_array_get(json_object_get(row, statuses), i));
    }
}

static void flatten(json_t *row, flat_t *flat)
{
    json_auto_t *by_person = json_object();
    collect_nested(row, by_person, flat);
    collect_flattened(row, by_person);
    const char *key;
    json_t *value;
    void *place;
    json_object_foreach_safe (row, place, key, value)
        if (strstr(key, RESPONSES) || strstr(key, ".suggestion"))
            json_object_del(row, key);
    tool_drop(row, "responses suggestions vectors status _server_id");
    tool_lift(row, "fields");
    tool_lift(row, "metadata");
    json_object_foreach (by_person, key, value) {
        json_auto_t *annotator = *key && strcmp(key, ARGILLA_NOBODY) != 0 ? json_string(key) : NULL;
        tool_emit(flat, row, value, annotator);
    }
    if (!json_object_size(by_person))
        tool_emit(flat, row, NULL, NULL);
}

const tool_t tool_argilla = {"argilla", recognizes, flatten};
