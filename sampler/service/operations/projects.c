/* Listing, counting and deleting projects. */
#include "sampler/service/operations/lists.h"
#include "sampler/store/classes.h"
#include "sampler/store/pages.h"

const param_t project_size_result[] = {
    {"project", PARAM_STRING, .help = "Its name", .required = true},
    {"items", PARAM_INT, .help = "Its ids", .required = true},
    {"labeled", PARAM_INT, .help = "Those with a label", .required = true},
    {0},
};

static const param_t deletion_result[] = {
    {"project", PARAM_STRING, .help = "Its name", .required = true},
    {"items", PARAM_INT, .help = "The ids that it had", .required = true},
    {"labeled", PARAM_INT, .help = "Those with a label", .required = true},
    {"notice", PARAM_STRING, .help = "Which copies are out of reach"},
    {0},
};

static const operation_t project_delete = {
    .name = "project_delete",
    .summary = "Delete a project with its items, labels and rounds",
    .params = {project_param},
    .result = deletion_result,
    .erases = true,
    .function = "project_delete",
};

static const param_t projects_result[] = {
    {"projects", PARAM_ARRAY, .help = "Of {project, task, items, labeled, created, uid, changes}",
     .required = true},
    {0},
};

static json_t *list_projects(call_t *call, err_t *err)
{
    json_t *args = json_pack("{s:s*}", "only", call->caller.project);
    json_t *result = pages_ask(call->store, "projects", NULL, args, err);
    if (result)
        pages_sort(json_object_get(result, "projects"), "project");
    return result;
}

static const operation_t projects = {
    .name = "projects",
    .summary = "List the projects that the caller may use",
    .result = projects_result,
    .roles = ROLE_ANNOTATOR,
    .read_only = true,
    .work = list_projects,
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
    {"skipped", PARAM_INT, .help = "Texts that people have only skipped", .required = true},
    {"flags", PARAM_INT, .help = "Annotators' flags that are not resolved"},
    {"annotators", PARAM_INT, .help = "People who have labeled", .required = true},
    {"classes", PARAM_STRINGS, .help = "Those declared, then others in use", .required = true},
    {"counts", PARAM_OBJECT, .help = "Ids in each class", .required = true},
    {"dimension", PARAM_INT, .help = "Of the imported vectors"},
    {"sparse_pairs", PARAM_FLAG, .help = "Whether the texts are LIBSVM features"},
    {"round", PARAM_INT, .help = "The latest round that is done, or 0", .required = true},
    {"waiting_rounds", PARAM_INT, .help = "Rounds queued or running", .required = true},
    {"running", PARAM_OBJECT, .help = "The round that runs: round and progress"},
    {"goal", PARAM_OBJECT, .help = "Where the project stands: met, estimate and low"},
    {"sources", PARAM_ARRAY,
     .help = "Of suggestions: {source, items, checked, right, accuracy}. The last three are about "
             "the items drawn at random that people have labeled"},
    {"advice", PARAM_STRING, .help = "Whether to go on labeling"},
    {"learning", PARAM_ARRAY,
     .help = "Of {round, labeled, accuracy, stability}. The accuracy is cross-validated on the "
             "labels, and biased by their sampling"},
    {0},
};

static json_t *count_project(call_t *call, err_t *err)
{
    json_t *result = pages_ask(call->store, "status", call->project, NULL, err);
    /* A Redis that is full builds no index, and still gives the status. */
    if (params_flag(result, "lacks_skip_index")) {
        json_decref(store_ask(call->store, "index_skips", call->project, NULL, err));
        json_decref(result);
        result = pages_ask(call->store, "status", call->project, NULL, err);
    }
    if (!result)
        return NULL;
    json_object_del(result, "lacks_skip_index");
    json_object_set_new(result, "counts", classes_arrange(result));
    return result;
}

static const operation_t status = {
    .name = "status",
    .summary = "Count a project's items and labels",
    .params = {project_param},
    .result = status_result,
    .read_only = true,
    .work = count_project,
};

const operation_t *const project_operations[] = {
    &projects,
    &project_create_operation,
    &project_show_operation,
    &project_set_operation,
    &project_delete,
    &status,
    NULL,
};
