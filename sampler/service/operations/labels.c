/* Labels as JSON. A few go to Redis in one call, and more as a batch (store/batch.h). */
#include "sampler/formats/label.h"
#include "sampler/service/operations/lists.h"
#include "sampler/store/batch.h"
#include "sampler/store/label_rules.h"

enum {
    FEW_BYTES = 4096 /* of several labels in one call into Redis */
};

static const param_t labels_param[] = {
    {"labels", PARAM_ARRAY, "JSON", "Of {id, label}; a label is a class, a list of them or a score",
     .required = true, .max = LABELS_PER_CALL},
    {0},
};

const param_t final_param[] = {
    {"final", PARAM_FLAG, NULL, "Overrule all other votes; for admins only"},
    {0},
};

const param_t labeler_param[] = {
    {"annotator", PARAM_STRING, "NAME", "Who is labeling", ANONYMOUS},
    {0},
};

const param_t label_result[] = {VOTE_COUNTS_RESULT, {0}};

int check_final(const call_t *call, err_t *err)
{
    if (params_flag(call->params, "final") && call->caller.role != ROLE_ADMIN)
        return err_set(err, ERR_DENIED, "only an admin may give a final label");
    return 0;
}

/* With the id and the label as the strings that the store keeps. */
static json_t *normalize_entry(const json_t *entry, err_t *err)
{
    const json_t *id = json_object_get(entry, "id");
    if (!json_is_string(id) && !json_is_integer(id)) {
        err_set(err, ERR_USAGE, "it must be an object with a string \"id\" and a \"label\"");
        return NULL;
    }
    const json_t *value = json_object_get(entry, "label");
    g_autofree char *label = value ? label_from_json(value, err) : g_strdup("");
    if (label && !*label)
        err_set(err, ERR_USAGE, "its label is empty; skip or retract the item instead");
    if (!label || !*label)
        return NULL;
    json_t *name =
        json_is_string(id) ? json_copy((json_t *)id) : json_sprintf("%lld", json_integer_value(id));
    return json_pack("{s:o, s:s}", "id", name, "label", label);
}

static int normalize_labels(call_t *call, err_t *err)
{
    json_t *entries = json_object_get(call->params, "labels");
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (json_array_set_new(entries, i, normalize_entry(json_array_get(entries, i), err)) < 0)
            return err_prefix(err, "labels[%zu]", i);
    return 0;
}

static items_t *items_of_call(void *call, err_t *err G_GNUC_UNUSED)
{
    const json_t *params = ((call_t *)call)->params, *entries = json_object_get(params, "labels");
    items_t *items = items_new();
    for (size_t i = 0; i < json_array_size(entries); i++)
        items_add(items, &(item_t){.id = params_string(json_array_get(entries, i), "id"),
                                   .label = params_string(json_array_get(entries, i), "label"),
                                   .annotator = params_string(params, "annotator")});
    return items;
}

/* The request key names the upload, so that a retry finds the batch. */
json_t *record_batch(const call_t *call, batch_t batch, err_t *err)
{
    const char *annotator = params_string(call->params, "annotator");
    g_autofree char *name =
        call->key ? g_strjoin("\x1f", "label", annotator, call->key, NULL) : g_uuid_string_random();
    g_autofree char *request = json_dumps(call->params, JSON_COMPACT | JSON_SORT_KEYS);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, request, -1);
    batch.digest = digest;
    batch.key = call->key;
    return batch_record(&(upload_t){call->store, call->project, name}, &batch, err);
}

static json_t *record_many(call_t *call, err_t *err)
{
    bool final = params_flag(call->params, "final");
    return record_batch(call, (batch_t){.load = items_of_call, .context = call, .final = final},
                        err);
}

static bool are_few(const json_t *entries)
{
    size_t n = json_array_size(entries), bytes = 0;
    for (size_t i = 0; i < n; i++)
        bytes += json_string_length(json_object_get(json_array_get(entries, i), "label"));
    return n <= 1 || (n <= FEW_LABELS && bytes <= FEW_BYTES);
}

static int admit_few(json_t *params, err_t *err)
{
    const json_t *entries = json_object_get(params, "labels");
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (label_admit_any(params, params_string(json_array_get(entries, i), "label"), NULL, err) <
            0)
            return err_prefix(err, "labels[%zu]", i);
    return 0;
}

static void start_label(call_t *call)
{
    err_t err;
    bool is_sound = check_final(call, &err) == 0 && normalize_labels(call, &err) == 0;
    if (is_sound && !are_few(json_object_get(call->params, "labels")))
        call_work(call, record_many);
    else if (is_sound && admit_few(call->params, &err) == 0)
        call_forward(call, "label");
    else
        call_fail(call, &err);
}

const operation_t label_operation = {
    .name = "label",
    .summary = "Record an annotator's labels, all or none; a second label replaces their first",
    .params = {project_param, labeler_param, labels_param, final_param},
    .result = label_result,
    .roles = ROLE_ANNOTATOR,
    .start = start_label,
};

static json_t *check_labels(call_t *call, err_t *err)
{
    if (normalize_labels(call, err) < 0)
        return NULL;
    OWNED(items) *items = items_of_call(call, err);
    size_t refused;
    if (batch_check(call->store, call->project, items, &refused, err) == 0)
        return json_pack("{s:b}", "valid", true);
    if (refused == items->n)
        return NULL;
    g_autofree char *problem = g_utf8_make_valid(err->message, -1);
    return json_pack("{s:b, s:I, s:s}", "valid", false, "index", (json_int_t)refused, "problem",
                     problem);
}

static const param_t check_result[] = {
    {"valid", PARAM_FLAG, .help = "Whether label would take them all", .required = true},
    {"index", PARAM_INT, .help = "Of the first that it would refuse, from 0"},
    {"problem", PARAM_STRING, .help = "Why"},
    {0},
};

const operation_t label_check_operation = {
    .name = "label_check",
    .summary = "Check labels without recording them",
    .params = {project_param, labels_param},
    .result = check_result,
    .roles = ROLE_ANNOTATOR,
    .read_only = true,
    .work = check_labels,
};
