/* Who labeled what, and how far they agree. */
#include "sampler/formats/label.h"
#include "sampler/service/operations/lists.h"
#include "sampler/store/opinions.h"
#include "sampler/store/pages.h"

#include <math.h>

const param_t cursor_param[] = {
    {"cursor", PARAM_INT, "N", "Where to go on, from the page before", "0", .max = 1e13},
    {0},
};

const param_t whose_param[] = {
    {"annotator", PARAM_STRING, "NAME", "Only this annotator's"},
    {0},
};

const param_t history_filters[] = {
    {"annotator", PARAM_STRING, "NAME", "Only this annotator's"},
    {"id", PARAM_STRING, "ID", "Only those on this item and its duplicates"},
    {0},
};

static const param_t history_result[] = {
    {"events", PARAM_ARRAY, .required = true,
     .help = "Of {event, time, id, annotator, source, kind, label, late, final, was, undoes, key}"},
    {"cursor", PARAM_INT, .help = CURSOR_HELP},
    {0},
};

static void start_history(call_t *call)
{
    if (call->caller.role != ROLE_ADMIN)
        json_object_set_new(call->params, "only_persons", json_true());
    call_forward(call, "history");
}

static const operation_t history = {
    .name = "history",
    .summary = "Give a page of the labels, skips and retractions, oldest first",
    .params = {project_param, history_filters, cursor_param},
    .result = history_result,
    .roles = ROLE_ANNOTATOR,
    .read_only = true,
    .start = start_history,
};

static const param_t votes_result[] = {
    {"votes", PARAM_ARRAY, .help = "Of {id, annotator, source, label, final}", .required = true},
    {"cursor", PARAM_INT, .help = CURSOR_HELP},
    {0},
};

static const operation_t votes = {
    .name = "votes",
    .summary = "Give a page of the votes that stand, in no order",
    .params = {project_param, whose_param, cursor_param},
    .result = votes_result,
    .read_only = true,
    .function = "votes",
};

static json_t *list_conflicts(call_t *call, err_t *err)
{
    json_auto_t *updated = params_int(call->params, "cursor") == 0
                               ? store_update_consensus(call->store, call->project, err)
                               : json_null();
    return updated
               ? pages_ask(call->store, "conflicts", call->project, json_incref(call->params), err)
               : NULL;
}

static const param_t conflicts_result[] = {
    {"conflicts", PARAM_ARRAY, .help = "Of {id, text, label, tie, votes}", .required = true},
    {"cursor", PARAM_INT, .help = CURSOR_HELP},
    {0},
};

static const operation_t conflicts = {
    .name = "conflicts",
    .summary = "Give a page of the texts whose votes differ, ties included",
    .params = {project_param, cursor_param},
    .result = conflicts_result,
    .read_only = true,
    .work = list_conflicts,
};

/* NULL, which json_pack takes as null or leaves out, for NaN. */
static json_t *rounded(double value)
{
    return json_real(round(value * 1e6) / 1e6);
}

static double alpha_of(const opinions_t *opinions, bool scored)
{
    g_autofree double *scores = scored ? g_new0(double, opinions->values->n + 1) : NULL;
    for (size_t i = 0; scored && i < opinions->values->n; i++)
        label_score(strings_get(opinions->values, i), &scores[i]);
    return krippendorff_alpha(&opinions->votes, scores);
}

typedef struct {
    json_int_t votes, pairs, agreeing;
} record_t;

/* Returns how many items have several votes. */
static json_int_t count_pairs(const votes_t *all, record_t *records)
{
    g_autofree json_int_t *alike = g_new0(json_int_t, all->n_values + 1);
    json_int_t shared = 0;
    for (size_t first = 0, end; first < all->n; first = end) {
        end = votes_item_end(all, first);
        shared += end - first > 1;
        for (size_t v = first; v < end; v++)
            alike[all->votes[v].value]++;
        for (size_t v = first; v < end; v++) {
            record_t *record = &records[all->votes[v].annotator];
            record->votes++;
            record->pairs += (json_int_t)(end - first - 1);
            record->agreeing += alike[all->votes[v].value] - 1;
        }
        for (size_t v = first; v < end; v++)
            alike[all->votes[v].value] = 0;
    }
    return shared;
}

static json_t *measure_agreement(call_t *call, err_t *err)
{
    json_auto_t *status = store_update_consensus(call->store, call->project, err);
    OWNED(opinions) *opinions =
        status ? store_read_opinions(call->store, call->project, err) : NULL;
    if (!opinions)
        return NULL;
    bool scored = strcmp(params_string(status, "task"), "regress") == 0;
    OWNED(dawid_skene) *fit = scored ? NULL : dawid_skene_fit(&opinions->votes);
    g_autofree record_t *records = g_new0(record_t, opinions->annotators->n + 1);
    json_int_t shared = count_pairs(&opinions->votes, records);

    json_t *annotators = json_array();
    for (size_t a = 0; a < opinions->annotators->n; a++) {
        const record_t *record = &records[a];
        double share =
            fit && record->pairs ? (double)record->agreeing / (double)record->pairs : NAN;
        json_array_append_new(annotators,
                              json_pack("{s:s, s:I, s:o?, s:o?}", "annotator",
                                        strings_get(opinions->annotators, a), "votes",
                                        record->votes, "agreement", rounded(share), "quality",
                                        fit ? rounded(fit->quality[a]) : NULL));
    }
    return json_pack("{s:o*, s:I, s:I, s:I, s:s, s:o}", "alpha",
                     rounded(alpha_of(opinions, scored)), "shared", shared, "conflicts",
                     (json_int_t)params_int(status, "conflicts"), "ties",
                     (json_int_t)params_int(status, "ties"), "consensus",
                     params_string(status, "consensus"), "annotators", annotators);
}

static const param_t agreement_result[] = {
    {"alpha", PARAM_REAL, .help = "Krippendorff's alpha, where it is defined"},
    {"shared", PARAM_INT, .help = "Texts that several people have labeled", .required = true},
    {"conflicts", PARAM_INT, .help = "Texts whose votes differ", .required = true},
    {"ties", PARAM_INT, .help = "Those that have no label for it", .required = true},
    {"consensus", PARAM_STRING, .help = "How votes become a label", .required = true},
    {"annotators", PARAM_ARRAY, .help = "Of {annotator, votes, agreement, quality}",
     .required = true},
    {0},
};

static const operation_t agreement = {
    .name = "agreement",
    .summary = "Measure how far annotators agree, and each one's quality",
    .params = {project_param},
    .result = agreement_result,
    .read_only = true,
    .work = measure_agreement,
};

const operation_t *const report_operations[] = {&history, &votes, &conflicts, &agreement, NULL};
