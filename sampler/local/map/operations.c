#include "sampler/local/map/operations.h"

#include "sampler/local/map/atlas_project.h"
#include "sampler/scheduler/training/workshop.h"

enum {
    MOST_BYTES = 4 << 20 /* of text in one answer */
};

static message_t *request_as_caller(void *context, const char *op, json_t *params,
                                    GPtrArray *frames, err_t *err)
{
    const call_t *call = context;
    json_auto_t *owned = params;
    service_request_t request = {
        .op = op, .params = owned, .frames = frames, .caller = &call->caller};
    return service_wait(call->service, &request, err);
}

static json_t *find_errors(call_t *call, err_t *err)
{
    json_auto_t *options = params_pick(atlas_params, call->params);
    if (params_check((const param_t *[]){atlas_params, region_params, NULL}, options, err) < 0)
        return NULL;
    remote_t remote = {.request = request_as_caller, .context = call};
    OWNED(atlas) *atlas = atlas_of_project(&remote, call->project, options, NULL, err);
    if (!atlas)
        return NULL;
    size_t n, bytes = 0, wanted = (size_t)params_int(call->params, "count");
    g_autofree uint32_t *errors = atlas_errors(atlas, &n);
    json_t *items = json_array();
    for (size_t k = 0; k < MIN(n, wanted) && bytes < MOST_BYTES; k++) {
        json_array_append_new(items, atlas_row(atlas, errors[k]));
        bytes += strings_length(atlas->items->texts, errors[k]);
    }
    return json_pack("{s:o, s:I, s:I}", "items", items, "errors", (json_int_t)n, "labeled",
                     (json_int_t)atlas->map->n);
}

typedef struct {
    call_t *call;
    json_t *result;
    err_t err;
} search_t;

static void run_search(void *data)
{
    search_t *self = data;
    self->result = find_errors(self->call, &self->err);
}

static void answer_search(void *data)
{
    g_autofree search_t *self = data;
    if (self->result)
        call_reply(self->call, self->result);
    else
        call_fail(self->call, &self->err);
}

/* On a thread of its own, because it waits for operations that need the service's threads. */
static void start_search(call_t *call)
{
    search_t *self = g_new(search_t, 1);
    *self = (search_t){.call = call};
    err_set(&self->err, ERR_UNAVAILABLE, "this project's labels are being examined already");
    g_autofree char *name = g_strconcat("label_errors ", call->project, NULL);
    workshop_background(errand_of(call).workshop, name, run_search, self, answer_search);
}

static const param_t count_param[] = {
    {"count", PARAM_INT, "N", "List at most this many", "100", .min = 1, .max = 10000},
    {0},
};

static const param_t errors_result[] = {
    {"items", PARAM_ARRAY,
     .help = "Of {id, text, label, suggested, doubt}, with each one's place on the map",
     .required = true},
    {"errors", PARAM_INT, .help = "How many there are in all", .required = true},
    {"labeled", PARAM_INT, .help = "How many labels were examined", .required = true},
    {0},
};

static const operation_t label_errors = {
    .name = "label_errors",
    .summary = "List the labels that are likely wrong, the most doubtful first, with better ones",
    .params = {project_param, count_param, atlas_params},
    .result = errors_result,
    .read_only = true,
    .start = start_search,
};

const operation_t *const map_operations[] = {&label_errors, NULL};
