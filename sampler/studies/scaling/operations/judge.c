/* Judgments coming in. A few go to Redis in one call, and more as a batch (store/batch.h). */
#include "sampler/service/operations/lists.h"
#include "sampler/store/pages.h"
#include "sampler/studies/scaling/operations/parts.h"

enum {
    JUDGMENTS_PER_CHECK = 100
};

typedef struct {
    const call_t *call;
    bool saw_check;
} judging_t;

static int check_judgments(const json_t *judgments, err_t *err)
{
    for (size_t i = 0; i < json_array_size(judgments); i++) {
        const char *id;
        json_int_t best, worst;
        if (json_unpack(json_array_get(judgments, i), "{s:s, s:I, s:I}", "id", &id, "best", &best,
                        "worst", &worst) < 0 ||
            best < 0 || worst < 0)
            return err_set(err, ERR_USAGE,
                           "judgments[%zu] must have a string \"id\", and \"best\" and \"worst\" "
                           "as positions from 0",
                           i);
        if (best == worst)
            return err_set(err, ERR_INPUT, "one item of tuple '%.100s' is both best and worst", id);
    }
    return 0;
}

static items_t *load_votes(void *context, err_t *err G_GNUC_UNUSED)
{
    const json_t *params = ((judging_t *)context)->call->params, *judgment;
    items_t *votes = items_new();
    size_t i;
    json_array_foreach (json_object_get(params, "judgments"), i, judgment) {
        g_autofree char *picks = g_strdup_printf("%d,%d", (int)params_int(judgment, "best"),
                                                 (int)params_int(judgment, "worst"));
        items_add(votes,
                  &(item_t){.label = picks, .annotator = params_string(params, "annotator")});
    }
    return votes;
}

static int find_rows(void *context, GByteArray *rows, err_t *err)
{
    judging_t *self = context;
    const call_t *call = self->call;
    OWNED(store_reply) *checked =
        pages_wait(call->store, &(store_call_t){"bws_check", call->project, call->params},
                   &(paging_t){.list = "judgments", .window = JUDGMENTS_PER_CHECK}, err);
    if (!checked)
        return -1;
    const json_t *found = json_object_get(checked->result, "rows");
    for (size_t i = 0; i < json_array_size(found); i++)
        pack_u32(rows, (uint32_t)json_integer_value(json_array_get(found, i)));
    self->saw_check = params_flag(checked->result, "saw_check");
    return 0;
}

static json_t *judge_many(call_t *call, err_t *err)
{
    /* A retry finds the batch published, and cannot tell whether it held a hidden check. */
    judging_t judging = {.call = call, .saw_check = true};
    batch_t batch = {.load = load_votes, .find_rows = find_rows, .context = &judging};
    json_auto_t *counts = record_batch(call, batch, err);
    if (!counts)
        return NULL;
    json_t *args = json_pack("{s:s, s:b}", "annotator", params_string(call->params, "annotator"),
                             "saw_check", judging.saw_check);
    json_auto_t *reviewed = store_ask(call->store, "bws_review", call->project, args, err);
    return reviewed ? json_incref(counts) : NULL;
}

void scaling_judge(call_t *call)
{
    const json_t *judgments = json_object_get(call->params, "judgments");
    err_t err;
    if (check_judgments(judgments, &err) < 0)
        call_fail(call, &err);
    else if (json_array_size(judgments) > FEW_LABELS)
        call_work(call, judge_many);
    else
        call_forward(call, "bws_judge");
}
