/* What an annotator does: take items, and answer, skip or return them. */
#include "sampler/service/operations/lists.h"
#include "sampler/service/operations/people.h"
#include "sampler/store/pages.h"

enum {
    IDS_PER_CALL = 32,
    IDS_PER_CHECK = 100,
};

static void on_answer(void *call, store_reply_t *reply, const err_t *failure)
{
    if (reply)
        call_reply(call, g_steal_pointer(&reply->result));
    else
        call_fail(call, failure);
}

/* The first key of these operations' results counts the items that changed. */
static void change_items(call_t *call)
{
    const operation_t *operation = call->operation;
    store_call_t request = {operation->name, call->project, call->params, NULL, call->key};
    paging_t paging = {.list = "ids", .window = IDS_PER_CALL, .counter = operation->result->name};
    pages_start(call->store, &request, &paging, on_answer, call);
}

static void on_checked(void *call, store_reply_t *reply, const err_t *failure)
{
    if (reply)
        change_items(call);
    else
        call_fail(call, failure);
}

/* An unknown id changes nothing, also where the ids take several calls. */
static void check_and_change(call_t *call, const char *check)
{
    if (json_array_size(json_object_get(call->params, "ids")) <= IDS_PER_CALL)
        change_items(call);
    else
        pages_start(call->store, &(store_call_t){check, call->project, call->params},
                    &(paging_t){.list = "ids", .window = IDS_PER_CHECK}, on_checked, call);
}

static void start_changing(call_t *call)
{
    check_and_change(call, "check_ids");
}

static void start_skipping(call_t *call)
{
    check_and_change(call, "check_skips");
}

void add_lease_caps(call_t *call)
{
    if (call->policy->max_leases)
        json_object_set_new(call->params, "max_leases", json_integer(call->policy->max_leases));
    if (call->policy->max_lease_ttl)
        json_object_set_new(call->params, "max_ttl", json_integer(call->policy->max_lease_ttl));
}

static void start_leasing(call_t *call)
{
    add_lease_caps(call);
    call_forward(call, call->operation->name);
}

static void start_renewing(call_t *call)
{
    add_lease_caps(call);
    start_changing(call);
}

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
    {"items", PARAM_ARRAY,
     .help = "Of {id, text}, best first. Some have `likeliest`, a list of classes, or `metadata`",
     .required = true},
    {"status", PARAM_STRING, .help = "With no items: whether some may still come back",
     .required = true, .choices = "ok|leased|exhausted"},
    {"ttl", PARAM_REAL, .help = "Seconds until the leases end"},
    {"round", PARAM_INT, .help = "The latest round with a ranking"},
    {"retry_after", PARAM_REAL, .help = "If all is leased, seconds until a lease ends"},
    MAX_LEASES_RESULT,
    {"goal_met", PARAM_FLAG, .help = "Whether no items come because the goal is met"},
    {"excluded", PARAM_FLAG, .help = "Whether none come because the annotator is excluded"},
    {"test_left", PARAM_INT, .help = "Questions of the qualification test that are still open"},
    {0},
};

static const operation_t next = {
    .name = "next",
    .summary = "Lease the next items to an annotator, without waiting for training",
    .params = {project_param, annotator_param, next_params, ttl_param},
    .result = next_result,
    .roles = ROLE_ANNOTATOR,
    .start = start_leasing,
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
    .start = start_renewing,
};

static const param_t release_result[] = {
    {"released", PARAM_INT, .help = "Leases ended", .required = true},
    {0},
};

static const operation_t release = {
    .name = "release",
    .summary = "Give leased items back unanswered",
    .params = {project_param, annotator_param, held_ids_param},
    .result = release_result,
    .roles = ROLE_ANNOTATOR,
    .start = start_changing,
};

static const param_t any_ids_param[] = {
    {"ids", PARAM_STRINGS, "ID", "The items; by default all", .max = LABELS_PER_CALL},
    {0},
};

static const operation_t release_everyone = {
    .name = "release_everyone",
    .summary = "End leases, whoever holds them",
    .params = {project_param, any_ids_param},
    .result = release_result,
    .start = start_changing,
};

static const operation_t skip = {
    .name = "skip",
    .summary = "Pass items on to other annotators, for good",
    .params = {project_param, annotator_param, ids_param},
    .result = (const param_t[]){{"skipped", PARAM_INT, .help = "New skips", .required = true},
                                NOTICE_RESULT,
                                {0}},
    .roles = ROLE_ANNOTATOR,
    .start = start_skipping,
};

/* Imported labels are shown under a name, by which only an admin reaches them. */
static void start_retract(call_t *call)
{
    bool names_import = strcmp(params_string(call->params, "annotator"), IMPORT_NAME) == 0;
    if (names_import && call->caller.role == ROLE_ADMIN)
        json_object_set_new(call->params, "or_imported", json_true());
    start_changing(call);
}

static const operation_t retract = {
    .name = "retract",
    .summary = "Withdraw an annotator's labels",
    .params = {project_param, annotator_param, ids_param},
    .result =
        (const param_t[]){{"retracted", PARAM_INT, .help = "Votes withdrawn", .required = true},
                          NOTICE_RESULT,
                          {0}},
    .roles = ROLE_ANNOTATOR,
    .start = start_retract,
};

static const param_t undo_result[] = {
    {"id", PARAM_STRING, .help = "The item", .required = true},
    {"text", PARAM_STRING, .help = "Its text", .required = true},
    {"texts", PARAM_STRINGS, .help = "In a scaling task, the tuple's texts"},
    {"kind", PARAM_STRING, .help = "Of the event that was undone", .required = true},
    {"undone", PARAM_STRINGS, .help = "That event's classes, score or judgment", .required = true},
    {"restored", PARAM_STRINGS, .help = "Those of the vote that stands again", .required = true},
    {"metadata", PARAM_OBJECT, .help = "What the project shows of the item's"},
    {"likeliest", PARAM_STRINGS, .help = "Its likeliest classes, best first"},
    NOTICE_RESULT,
    {0},
};

static const operation_t undo = {
    .name = "undo",
    .summary = "Take back an annotator's latest label, skip or retraction",
    .params = {project_param, annotator_param},
    .result = undo_result,
    .roles = ROLE_ANNOTATOR,
    .start = start_leasing,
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
    .start = start_changing,
};

static const operation_t flags_resolve = {
    .name = "flags_resolve",
    .summary = "Remove all flags of some items",
    .params = {project_param, ids_param},
    .result =
        (const param_t[]){{"resolved", PARAM_INT, .help = "Flags removed", .required = true}, {0}},
    .start = start_changing,
};

const operation_t *const annotation_operations[] = {
    &next,
    &renew,
    &release,
    &release_everyone,
    &label_operation,
    &label_check_operation,
    &label_part_operation,
    &label_commit_operation,
    &skip,
    &retract,
    &undo,
    &progress,
    &second_opinion,
    &flag_operation,
    &flags_operation,
    &flags_resolve,
    &annotators_operation,
    &annotator_exclude_operation,
    &annotator_admit_operation,
    &questions_operation,
    &questions_set_operation,
    NULL,
};
