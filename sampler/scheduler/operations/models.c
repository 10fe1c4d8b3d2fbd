/* Saved models over the network. The workers that were started with --model hold them. */
#include "sampler/scheduler/jobs/dispatcher.h"
#include "sampler/scheduler/operations/lists.h"
#include "workers/jobs/model_jobs.h"
#include "workers/models/harshness/moderate.h"

enum {
    MOST_TEXTS = 1000,
    /* Even a review of one-letter sentences must give an answer that fits in a message. */
    MOST_REVIEW_CHARACTERS = 100000,
};

static const param_t model_param[] = {
    {"model", PARAM_STRING, "NAME", "A file given to --model, without its folder and extension",
     .required = true},
    {0},
};

static json_t *run_on_model(call_t *call, err_t *err)
{
    const char *name = params_string(call->params, "model");
    g_autofree char *tag = name ? g_strconcat(MODEL_TAG, name, NULL) : NULL;
    if (tag && !dispatcher_can(dispatcher_of(call), tag)) {
        err_set(err, ERR_NOT_FOUND,
                "no worker has the model '%s': start one with --model, as in `cartal up --model "
                "FILE`",
                name);
        return NULL;
    }
    job_request_t request = {.kind = call->operation->name, .needs = tag, .params = call->params};
    OWNED(message) *reply = dispatcher_run(dispatcher_of(call), &request, err);
    return reply ? json_incref(message_result(reply)) : NULL;
}

static const operation_t model_predict = {
    .name = "model_predict",
    .summary = "Label or score texts with a model from `cartal train`",
    .params = {model_param,
               (const param_t[]){
                   {"texts", PARAM_STRINGS, "TEXT", "The texts", .required = true,
                    .max = MOST_TEXTS},
                   {0},
               }},
    .result =
        (const param_t[]){
            {"predictions", PARAM_ARRAY, .help = "For each: label and confidence, or value",
             .required = true},
            {0},
        },
    .roles = ROLE_ANNOTATOR,
    .read_only = true,
    .work = run_on_model,
};

static json_t *run_moderation(call_t *call, err_t *err)
{
    if (params_flag(call->params, "high_is_harsh") && !params_string(call->params, "model")) {
        err_set(err, ERR_USAGE, "high_is_harsh needs a model: the default's low scores are harsh");
        return NULL;
    }
    if (g_utf8_strlen(params_string(call->params, "text"), -1) <= MOST_REVIEW_CHARACTERS)
        return run_on_model(call, err);
    err_set(err, ERR_LIMIT, "a review may have %d characters at most", MOST_REVIEW_CHARACTERS);
    return NULL;
}

static const operation_t moderate = {
    .name = "moderate",
    .summary = "Score each sentence of a review and flag the harsh ones",
    .params = {(const param_t[]){{"model", PARAM_STRING, "NAME",
                                  "A file given to --model, without its folder and extension; by "
                                  "default, cartal's own"},
                                 {"text", PARAM_STRING, "TEXT", "The review", .required = true},
                                 {0}},
               moderate_params},
    .result =
        (const param_t[]){
            {"sentences", PARAM_ARRAY,
             .help = "For each: text, score, class, flagged, line, start and end",
             .required = true},
            {"note", PARAM_STRING, .help = "Where the default model had to do without its encoder"},
            {0},
        },
    .roles = ROLE_ANNOTATOR,
    .read_only = true,
    .work = run_moderation,
};

const operation_t *const model_operations[] = {&model_predict, &moderate, NULL};
