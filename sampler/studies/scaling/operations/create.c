#include "proto/message.h"
#include "sampler/service/operations/lists.h"
#include "sampler/store/upload.h"
#include "sampler/studies/scaling/operations/parts.h"
#include "sampler/studies/scaling/task.h"

enum {
    MAX_QUALITY = 200, /* bytes */
    FIELDS_PER_CALL = 256,
    BYTES_PER_CALL = 128 << 10,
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
static json_t *describe(const json_t *params, int64_t planned, size_t n_items, size_t n_questions)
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
    return json_pack("{s:o, s:I, s:I, s:I, s:s*}", "scaling", scaling, "overlap",
                     (json_int_t)(adaptive ? 1 : params_int(params, "annotators")), "items",
                     (json_int_t)n_items, "questions", (json_int_t)n_questions, "guidelines",
                     params_string(params, "guidelines"));
}

/* Stages a hash, from its fields and values in turn. */
static int stage_hash(const upload_t *upload, const char *name, const strings_t *fields, err_t *err)
{
    for (size_t i = 0; i < fields->n;) {
        g_autoptr(GPtrArray) blobs = frames_new();
        for (size_t bytes = 0; i < fields->n && (i % 2 == 1 || (blobs->len < 2 * FIELDS_PER_CALL &&
                                                                bytes < BYTES_PER_CALL));
             i++) {
            g_ptr_array_add(blobs,
                            g_bytes_new_static(strings_get(fields, i), strings_length(fields, i)));
            bytes += strings_length(fields, i);
        }
        OWNED(store_reply) *reply =
            upload_call(upload, "bws_stage", json_pack("{s:s}", "name", name), blobs, err);
        if (!reply)
            return -1;
    }
    return 0;
}

static int stage_items(const upload_t *upload, const study_t *study, err_t *err)
{
    OWNED(strings) *fields = strings_new();
    for (size_t i = 0; i < study->items->n; i++) {
        strings_add(fields, strings_get(study->items, i));
        strings_add(fields, study_text(study, i));
    }
    return stage_hash(upload, "texts", fields, err);
}

static int stage_questions(const upload_t *upload, const json_t *questions, err_t *err)
{
    OWNED(strings) *fields = strings_new();
    for (size_t i = 0; i < json_array_size(questions); i++) {
        g_autofree char *row = g_strdup_printf("%zu", i);
        g_autofree char *question = json_dumps(json_array_get(questions, i), JSON_COMPACT);
        strings_add(fields, row);
        strings_add(fields, question);
    }
    return stage_hash(upload, "questions", fields, err);
}

static int create_task(const call_t *call, const study_t *study, const json_t *questions,
                       int64_t planned, err_t *err)
{
    g_autofree char *name = g_uuid_string_random();
    upload_t upload = {call->store, call->project, name};
    json_auto_t *args =
        describe(call->params, planned, study->items->n, json_array_size(questions));
    g_autoptr(GPtrArray) blobs = frames_new();
    g_ptr_array_add(blobs, g_bytes_new(name, strlen(name)));
    store_call_t create = {"bws_create", call->project, args, blobs, call->key};
    bool is_staged =
        stage_items(&upload, study, err) == 0 && stage_questions(&upload, questions, err) == 0;
    OWNED(store_reply) *created = is_staged ? store_wait(call->store, &create, err) : NULL;
    upload_discard(&upload);
    return created ? 0 : -1;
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
    if (planned < 0 || create_task(call, study, questions, planned, err) < 0 ||
        scaling_extend(call, err) < 0)
        return NULL;
    return scaling_status(call, err);
}
