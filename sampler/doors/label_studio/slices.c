#include "sampler/doors/label_studio/slices.h"

#include "sampler/formats/parse/json_walk.h"

enum {
    SLICE_BYTES = 4 << 20,
    MAX_PART_BYTES = 8 << 20, /* one task, or all that is not tasks */
    MAX_TASKS = 1000000,
};

static json_t *parse(span_t value, size_t *bytes, err_t *err)
{
    *bytes += value.length;
    json_t *parsed = value.length <= MAX_PART_BYTES
                         ? json_loadb(value.bytes, value.length, JSON_DECODE_ANY, NULL)
                         : NULL;
    if (!parsed)
        err_set(err, ERR_INPUT, "the body is not valid JSON, or has a part past %d MiB",
                MAX_PART_BYTES >> 20);
    return parsed;
}

/* All but the tasks, whose text it gives. */
static json_t *parse_rest(span_t body, span_t *tasks, err_t *err)
{
    json_auto_t *rest = json_object();
    size_t bytes = 0;
    json_walk_t walk = json_walk(body);
    while (bytes <= MAX_PART_BYTES && json_walk_next(&walk)) {
        bytes += walk.key.length;
        g_autofree char *key = json_walk_text((span_t){walk.key.bytes, MIN(walk.key.length, 100)});
        if (g_str_equal(key, "tasks"))
            *tasks = walk.value;
        else if (json_object_set_new_nocheck(rest, key, parse(walk.value, &bytes, err)) < 0)
            return NULL;
    }
    if (bytes <= MAX_PART_BYTES && walk.close == '}' && !walk.broken)
        return json_incref(rest);
    err_set(err, ERR_INPUT, "the body must be a JSON object with at most %d MiB beside its tasks",
            MAX_PART_BYTES >> 20);
    return NULL;
}

static void add_up(json_t *total, json_t *answer)
{
    const char *key;
    json_t *value;
    json_object_foreach (answer, key, value) {
        json_t *sum = json_object_get(total, key);
        if (json_is_array(sum))
            json_array_extend(sum, value);
        else if (json_is_integer(sum))
            json_integer_set(sum, json_integer_value(sum) + json_integer_value(value));
        else
            json_object_set(total, key, value);
    }
}

static int check_count(span_t tasks, err_t *err)
{
    size_t n = 0;
    json_walk_t walk = json_walk(tasks);
    while (n <= MAX_TASKS && json_walk_next(&walk))
        n++;
    if (n > MAX_TASKS)
        return err_set(err, ERR_LIMIT, "more tasks than the limit of %d", MAX_TASKS);
    return walk.broken ? err_set(err, ERR_INPUT, "the tasks are not valid JSON") : 0;
}

json_t *slices_answer(const ls_backend_call_t *call, const remote_t *remote, const char *project,
                      span_t body, err_t *err)
{
    span_t text = span_of("");
    json_auto_t *rest = parse_rest(body, &text, err), *total = json_object();
    if (!rest || check_count(text, err) < 0)
        return NULL;
    json_walk_t walk = json_walk(text);
    bool more = json_walk_next(&walk);
    do {
        json_t *tasks = json_array();
        json_object_set_new(rest, "tasks", tasks);
        /* A short last slice joins the one before it, so that no task is left alone. */
        for (size_t bytes = 0; more && (bytes < SLICE_BYTES || walk.rest.length < 16);
             more = json_walk_next(&walk))
            if (json_array_append_new(tasks, parse(walk.value, &bytes, err)) < 0)
                return NULL;
        json_auto_t *answer = call->answer(remote, project, rest, err);
        if (!answer)
            return NULL;
        add_up(total, answer);
    } while (more);
    return json_incref(total);
}
