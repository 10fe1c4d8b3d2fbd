/* Creating, listing, configuring and deleting projects. */
#include "sampler/service/operations/lists.h"

enum {
    MAX_GUIDELINES = 256 << 10
};

const param_t setting_params[] = {
    {"task", PARAM_STRING, "TASK", "What a label is; at first classify", .choices = PROJECT_TASKS},
    {"classes", PARAM_STRINGS, "A,B", "The classes, in the order that annotators see",
     .max = 10000},
    {"closed", PARAM_FLAG, NULL, "Refuse labels that bring a new class"},
    {"guidelines", PARAM_STRING, "TEXT", "Instructions for annotators"},
    {"overlap", PARAM_INT, "N", "How many different people label each item; at first 1", .min = 1,
     .max = 100},
    {"consensus", PARAM_STRING, "RULE", "How votes become a label; at first majority",
     .choices = "majority|dawid-skene"},
    {"retrain_every", PARAM_INT, "N",
     "Queue a round after this many labels that answer a lease, or 0 for never; at first 1",
     .max = 1e9},
    {"lease_ttl", PARAM_REAL, "SECONDS", "How long a lease lasts; at first 600", .min = 0.001,
     .max = 31 * 86400},
    {0},
};

static const param_t settings_result[] = {
    {"project", PARAM_STRING, .help = "Its name", .required = true},
    {"task", PARAM_STRING, .help = "What a label is", .required = true},
    {"classes", PARAM_STRINGS, .help = "Those declared, then others in use", .required = true},
    {"closed", PARAM_FLAG, .help = "Whether new classes are refused", .required = true},
    {"guidelines", PARAM_STRING, .help = "Instructions for annotators", .required = true},
    {"overlap", PARAM_INT, .help = "People who label each item", .required = true},
    {"consensus", PARAM_STRING, .help = "How votes become a label", .required = true},
    {"retrain_every", PARAM_INT, .help = "Answered leases between rounds", .required = true},
    {"lease_ttl", PARAM_REAL, .help = "Seconds that a lease lasts", .required = true},
    {0},
};

int check_guidelines(const json_t *params, err_t *err)
{
    if (json_string_length(json_object_get(params, "guidelines")) <= MAX_GUIDELINES)
        return 0;
    return err_set(err, ERR_LIMIT, "guidelines may have at most %d KB", MAX_GUIDELINES >> 10);
}

static void configure(call_t *call)
{
    err_t err;
    if (check_guidelines(call->params, &err) < 0)
        call_fail(call, &err);
    else
        call_forward(call, call->operation->name);
}

static const operation_t project_create = {
    .name = "project_create",
    .summary = "Create an empty project",
    .params = {project_param, setting_params},
    .result = settings_result,
    .start = configure,
};

static const operation_t project_set = {
    .name = "project_set",
    .summary = "Change the given settings of a project",
    .params = {project_param, setting_params},
    .result = settings_result,
    .start = configure,
};

static const operation_t project_show = {
    .name = "project_show",
    .summary = "Give a project's settings, classes and guidelines",
    .params = {project_param},
    .result = settings_result,
    .roles = ROLE_ANNOTATOR,
    .read_only = true,
    .function = "project_show",
};

const param_t project_size_result[] = {
    {"project", PARAM_STRING, .help = "Its name", .required = true},
    {"items", PARAM_INT, .help = "Its ids", .required = true},
    {"labeled", PARAM_INT, .help = "Those with a label", .required = true},
    {0},
};

static void start_delete(call_t *call)
{
    store_t *store = call->store;
    call_forward(call, "project_delete");
    store_start(store, &(store_call_t){"empty_trash"}, NULL, NULL);
}

static const operation_t project_delete = {
    .name = "project_delete",
    .summary = "Delete a project with its items, labels and rounds",
    .params = {project_param},
    .result = project_size_result,
    .start = start_delete,
};

static const param_t projects_result[] = {
    {"projects", PARAM_ARRAY, .help = "Of {project, task, items, labeled, created}",
     .required = true},
    {0},
};

static void start_listing(call_t *call)
{
    if (call->caller.project)
        json_object_set_new(call->params, "only", json_string(call->caller.project));
    call_forward(call, "projects");
}

static const operation_t projects = {
    .name = "projects",
    .summary = "List the projects that the caller may use",
    .result = projects_result,
    .roles = ROLE_ANNOTATOR,
    .read_only = true,
    .start = start_listing,
};

static const param_t status_result[] = {
    {"project", PARAM_STRING, .help = "Its name", .required = true},
    {"task", PARAM_STRING, .help = "What a label is", .required = true},
    {"items", PARAM_INT, .help = "Ids", .required = true},
    {"labeled", PARAM_INT, .help = "Ids with a label, given or inherited", .required = true},
    {"unlabeled", PARAM_INT, .help = "Distinct texts without a vote", .required = true},
    {"duplicates", PARAM_INT, .help = "Ids that repeat another's text", .required = true},
    {"leased", PARAM_INT, .help = "Leases that are running", .required = true},
    {"conflicts", PARAM_INT, .help = "Texts whose votes differ", .required = true},
    {"ties", PARAM_INT, .help = "Those that have no label for it", .required = true},
    {"annotators", PARAM_INT, .help = "People who have labeled", .required = true},
    {"classes", PARAM_STRINGS, .help = "Those declared, then others in use", .required = true},
    {"counts", PARAM_OBJECT, .help = "Ids in each class", .required = true},
    {"dimension", PARAM_INT, .help = "Of the imported vectors"},
    {"sparse_pairs", PARAM_FLAG, .help = "Whether the texts are LIBSVM features"},
    {"round", PARAM_INT, .help = "The latest round that is done, or 0", .required = true},
    {"waiting_rounds", PARAM_INT, .help = "Rounds queued or running", .required = true},
    {"running", PARAM_OBJECT, .help = "The round that runs: round and progress"},
    {"advice", PARAM_STRING, .help = "Whether to go on labeling"},
    {"learning", PARAM_ARRAY,
     .help = "Of {round, labeled, accuracy, stability}. The accuracy is cross-validated on the "
             "labels, and biased by their sampling"},
    {0},
};

static const operation_t status = {
    .name = "status",
    .summary = "Count a project's items and labels",
    .params = {project_param},
    .result = status_result,
    .read_only = true,
    .function = "status",
};

const operation_t *const project_operations[] = {
    &projects, &project_create, &project_show, &project_set, &project_delete, &status, NULL,
};
