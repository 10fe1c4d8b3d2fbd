#include "sampler/console/calls.h"

#include "sampler/console/table.h"
#include "sampler/service/operations/lists.h"

const param_t call_annotator_option[] = {
    {"annotator", PARAM_STRING, "NAME", "Who is labeling, unless the token says so",
     .env = "CARTAL_ANNOTATOR"},
    {0},
};

/* Lua's tables have no order. */
json_t *call_ordered(const args_t *args, const char *op, json_t *params, err_t *err)
{
    json_auto_t *result = connection_call(args, op, params, err);
    if (!result)
        return NULL;
    json_t *ordered = params_pick(operation_table_find(args->operations, op)->result, result);
    json_object_update_missing(ordered, result);
    return ordered;
}

int call_print(const args_t *args, const char *op, json_t *params, err_t *err)
{
    json_auto_t *result = call_ordered(args, op, params, err);
    if (result)
        table_print_record(args->json, result);
    return result ? 0 : -1;
}
