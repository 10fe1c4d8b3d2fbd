#include "proto/message.h"
#include "sampler/service/operations/lists.h"
#include "sampler/studies/scaling/operations/parts.h"
#include "sampler/studies/scaling/task.h"

enum {
    MAX_QUALITY = 200 /* bytes */
};

static bool is_question(const json_t *question, size_t size)
{
    json_t *texts;
    json_int_t best, worst;
    if (json_unpack((json_t *)question, "{s:o, s:I, s:I !}", "texts", &texts, "best", &best,
                    "worst", &worst) < 0 ||
        json_array_size(texts) != size)
        return false;
    for (size_t i = 0; i < size; i++) {
        size_t length = json_string_length(json_array_get(texts, i));
        if (length == 0 || length > TASK_MAX_TEXT)
            return false;
    }
    return best != worst && (size_t)best < size && (size_t)worst < size;
}

static int add_questions(json_t *questions, const json_t *params, const char *key, err_t *err)
{
    const json_t *given = json_object_get(params, key);
    size_t size = (size_t)params_int(params, "size");
    for (size_t i = 0; i < json_array_size(given); i++) {
        if (!is_question(json_array_get(given, i), size))
            return err_set(err, ERR_INPUT,
                           "question %zu of the %s must have %zu texts of at most %d KB, and two "
                           "different ones as its best and worst",
                           i + 1, key, size, TASK_MAX_TEXT >> 10);
        json_array_append(questions, json_array_get(given, i));
    }
    return 0;
}

/* How many tuples the task will have, or -1. */
static int64_t plan_tuples(const json_t *params, size_t n_items, err_t *err)
{
    bws_design_t design;
    params_bind(bws_design_params, params, &design);
    int64_t budget = params_int(params, "budget");
    if (!params_flag(params, "adaptive")) {
        if (budget)
            return err_set(err, ERR_USAGE, "--budget needs --adaptive");
        OWNED(bws_tuples) *tuples = bws_design(&design, n_items, err);
        return tuples ? (int64_t)tuples->n : -1;
    }
    if (n_items > TASK_MAX_ADAPTIVE_ITEMS)
        return err_set(err, ERR_LIMIT, "an adaptive task holds at most %d items",
                       TASK_MAX_ADAPTIVE_ITEMS);
    if (n_items < (size_t)design.size)
        return err_set(err, ERR_INPUT, "%zu items cannot fill a tuple of %d", n_items,
                       (int)design.size);
    return budget ? budget
                  : (int64_t)bws_count_tuples(&design, n_items) * params_int(params, "annotators");
}

/* The arguments of the Lua function. The design stays text, since Lua would round a large seed. */
static json_t *describe(const json_t *params, int64_t planned, json_t *questions)
{
    json_auto_t *design = params_pick(bws_design_params, params);
    g_autofree char *design_text = json_dumps(design, JSON_COMPACT | JSON_SORT_KEYS);
    bool adaptive = params_flag(params, "adaptive");
    json_t *scaling = json_pack(
        "{s:s, s:I, s:I, s:b, s:b, s:s*, s:I, s:f, s:I}", "design", design_text, "size",
        (json_int_t)params_int(params, "size"), "planned", (json_int_t)planned, "adaptive",
        adaptive, "flip", params_flag(params, "flip"), "quality", params_string(params, "quality"),
        "tests", (json_int_t)json_array_size(json_object_get(params, "test")), "pass",
        params_real(params, "pass"), "check_every", (json_int_t)params_int(params, "check_every"));
    return json_pack("{s:o, s:I, s:O, s:s*}", "scaling", scaling, "overlap",
                     (json_int_t)(adaptive ? 1 : params_int(params, "annotators")), "questions",
                     questions, "guidelines", params_string(params, "guidelines"));
}

static GBytes *pack_items(const study_t *study)
{
    json_auto_t *fields = json_array();
    for (size_t i = 0; i < study->items->n; i++) {
        json_array_append_new(fields, json_string(strings_get(study->items, i)));
        json_array_append_new(fields, json_string(study_text(study, i)));
    }
    char *text = json_dumps(fields, JSON_COMPACT);
    return g_bytes_new_take(text, strlen(text));
}

static int check_wording(const json_t *params, err_t *err)
{
    if (json_string_length(json_object_get(params, "quality")) > MAX_QUALITY)
        return err_set(err, ERR_LIMIT, "the quality may have at most %d bytes", MAX_QUALITY);
    return check_guidelines(params, err);
}

json_t *scaling_create(call_t *call, err_t *err)
{
    json_auto_t *questions = json_array();
    if (check_wording(call->params, err) < 0 ||
        add_questions(questions, call->params, "test", err) < 0 ||
        add_questions(questions, call->params, "checks", err) < 0)
        return NULL;
    OWNED(study) *study = scaling_gather_items(call, err);
    int64_t planned = study ? plan_tuples(call->params, study->items->n, err) : -1;
    if (planned < 0)
        return NULL;
    json_auto_t *args = describe(call->params, planned, questions);
    g_autoptr(GPtrArray) blobs = frames_new();
    g_ptr_array_add(blobs, pack_items(study));
    OWNED(store_reply) *created = store_wait(
        call->store, &(store_call_t){"bws_create", call->project, args, blobs, call->key}, err);
    if (!created || scaling_extend(call, err) < 0)
        return NULL;
    return store_ask(call->store, "bws_status", call->project, NULL, err);
}
