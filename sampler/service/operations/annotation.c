/* What an annotator does: take items, and answer, skip or return them. */
#include "sampler/formats/label.h"
#include "sampler/service/operations/lists.h"

const param_t ttl_param[] = {
    {"ttl", PARAM_REAL, "SECONDS", "How long the leases last, if not as the project says",
     .min = 0.001, .max = 31 * 86400},
    {0},
};

const param_t ids_param[] = {
    {"ids", PARAM_STRINGS, "ID", "The items", .required = true, .max = LABELS_PER_CALL},
    {0},
};

static const param_t held_ids_param[] = {
    {"ids", PARAM_STRINGS, "ID", "The items; by default all that the annotator holds",
     .max = LABELS_PER_CALL},
    {0},
};

const param_t next_params[] = {
    {"n", PARAM_INT, "N", "How many items at most", "1", .min = 1, .max = LABELS_PER_CALL},
    {"resume", PARAM_FLAG, NULL, "Start with the items that the annotator holds already"},
    {0},
};

static const param_t next_result[] = {
    {"items", PARAM_ARRAY, .help = "Of {id, text}, best first", .required = true},
    {"status", PARAM_STRING, .help = "With no items: whether some may still come back",
     .required = true, .choices = "ok|leased|exhausted"},
    {"ttl", PARAM_REAL, .help = "Seconds until the leases end"},
    {"round", PARAM_INT, .help = "The latest round with a ranking"},
    {"retry_after", PARAM_REAL, .help = "If all is leased, seconds until a lease ends"},
    {"goal_met", PARAM_FLAG, .help = "Whether no items come because the goal is met"},
    {0},
};

static const operation_t next = {
    .name = "next",
    .summary = "Lease the next items to an annotator, without waiting for training",
    .params = {project_param, annotator_param, next_params, ttl_param},
    .result = next_result,
    .roles = ROLE_ANNOTATOR,
    .function = "next",
};

static const param_t renew_result[] = {
    {"renewed", PARAM_INT, .help = "Leases that start anew", .required = true},
    {"lost", PARAM_STRINGS, .help = "Ids that the annotator no longer holds", .required = true},
    {"ttl", PARAM_REAL, .help = "Seconds until the leases end", .required = true},
    {0},
};

static const operation_t renew = {
    .name = "renew",
    .summary = "Extend an annotator's leases",
    .params = {project_param, annotator_param, held_ids_param, ttl_param},
    .result = renew_result,
    .roles = ROLE_ANNOTATOR,
    .function = "renew",
};

static const operation_t release = {
    .name = "release",
    .summary = "Give leased items back unanswered",
    .params = {project_param, annotator_param, held_ids_param},
    .result =
        (const param_t[]){{"released", PARAM_INT, .help = "Leases ended", .required = true}, {0}},
    .roles = ROLE_ANNOTATOR,
    .function = "release",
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

static const param_t labeler_param[] = {
    {"annotator", PARAM_STRING, "NAME", "Who is labeling", ANONYMOUS},
    {0},
};

const param_t label_result[] = {
    {"added", PARAM_INT, .help = "New votes", .required = true},
    {"changed", PARAM_INT, .help = "Votes that replace the annotator's own", .required = true},
    {"unchanged", PARAM_INT, .help = "Votes that were there already", .required = true},
    {"late", PARAM_INT, .help = "Votes that came after their lease", .required = true},
    NOTICE_RESULT,
    {0},
};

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
    if (params_flag(call->params, "final") && call->caller.role != ROLE_ADMIN)
        return err_set(err, ERR_DENIED, "only an admin may give a final label");
    json_t *entries = json_object_get(call->params, "labels");
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (json_array_set_new(entries, i, normalize_entry(json_array_get(entries, i), err)) < 0)
            return err_prefix(err, "labels[%zu]", i);
    return 0;
}

static void forward_labels(call_t *call)
{
    err_t err;
    if (normalize_labels(call, &err) < 0)
        call_fail(call, &err);
    else
        call_forward(call, call->operation->name);
}

static const operation_t label = {
    .name = "label",
    .summary = "Record an annotator's labels, all or none; a second label replaces their first",
    .params = {project_param, labeler_param, labels_param, final_param},
    .result = label_result,
    .roles = ROLE_ANNOTATOR,
    .start = forward_labels,
};

static const param_t check_result[] = {
    {"valid", PARAM_FLAG, .help = "Whether label would take them all", .required = true},
    {"index", PARAM_INT, .help = "Of the first that it would refuse, from 0"},
    {"problem", PARAM_STRING, .help = "Why"},
    {0},
};

static const operation_t label_check = {
    .name = "label_check",
    .summary = "Check labels without recording them",
    .params = {project_param, labels_param},
    .result = check_result,
    .roles = ROLE_ANNOTATOR,
    .read_only = true,
    .start = forward_labels,
};

static const operation_t skip = {
    .name = "skip",
    .summary = "Pass items on to other annotators, for good",
    .params = {project_param, annotator_param, ids_param},
    .result = (const param_t[]){{"skipped", PARAM_INT, .help = "New skips", .required = true},
                                NOTICE_RESULT,
                                {0}},
    .roles = ROLE_ANNOTATOR,
    .function = "skip",
};

static const operation_t retract = {
    .name = "retract",
    .summary = "Withdraw an annotator's labels",
    .params = {project_param, annotator_param, ids_param},
    .result =
        (const param_t[]){{"retracted", PARAM_INT, .help = "Votes withdrawn", .required = true},
                          NOTICE_RESULT,
                          {0}},
    .roles = ROLE_ANNOTATOR,
    .function = "retract",
};

static const param_t undo_result[] = {
    {"id", PARAM_STRING, .help = "The item", .required = true},
    {"text", PARAM_STRING, .help = "Its text", .required = true},
    {"texts", PARAM_STRINGS, .help = "In a scaling task, the tuple's texts"},
    {"kind", PARAM_STRING, .help = "Of the event that was undone", .required = true},
    {"undone", PARAM_STRINGS, .help = "That event's classes, score or judgment", .required = true},
    {"restored", PARAM_STRINGS, .help = "Those of the vote that stands again", .required = true},
    NOTICE_RESULT,
    {0},
};

static const operation_t undo = {
    .name = "undo",
    .summary = "Take back an annotator's latest label, skip or retraction",
    .params = {project_param, annotator_param},
    .result = undo_result,
    .roles = ROLE_ANNOTATOR,
    .function = "undo",
};

static const param_t progress_result[] = {
    {"annotator", PARAM_STRING, .help = "Their name", .required = true},
    {"answers", PARAM_INT, .help = "Their votes that stand", .required = true},
    {"skips", PARAM_INT, .help = "Their skips", .required = true},
    {"items", PARAM_INT, .help = "The project's ids", .required = true},
    {"labeled", PARAM_INT, .help = "Those with a label", .required = true},
    {0},
};

static const operation_t progress = {
    .name = "progress",
    .summary = "Count an annotator's answers",
    .params = {project_param, annotator_param},
    .result = progress_result,
    .roles = ROLE_ANNOTATOR,
    .read_only = true,
    .function = "progress",
};

static const operation_t second_opinion = {
    .name = "second_opinion",
    .summary = "Have labeled items served once more, to somebody new",
    .params = {project_param, ids_param},
    .result =
        (const param_t[]){{"queued", PARAM_INT, .help = "Items newly queued", .required = true},
                          {0}},
    .function = "second_opinion",
};

const operation_t *const annotation_operations[] = {
    &next,    &renew, &release,  &label,          &label_check, &skip,
    &retract, &undo,  &progress, &second_opinion, NULL,
};
