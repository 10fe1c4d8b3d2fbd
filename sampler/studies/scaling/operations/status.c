#include "sampler/store/pages.h"
#include "sampler/studies/scaling/operations/parts.h"

json_t *scaling_status(call_t *call, err_t *err)
{
    json_t *status = pages_ask(call->store, "bws_status", call->project, NULL, err);
    if (!status)
        return NULL;
    json_t *annotators = json_object_get(status, "annotators");
    pages_sort(annotators, "annotator");
    json_int_t judgments = 0;
    for (size_t i = 0; i < json_array_size(annotators); i++) {
        const json_t *each = json_array_get(annotators, i);
        judgments += params_flag(each, "barred") ? 0 : params_int(each, "judgments");
        json_object_del((json_t *)each, "barred");
    }
    json_object_set_new(status, "judgments", json_integer(judgments));
    return status;
}
