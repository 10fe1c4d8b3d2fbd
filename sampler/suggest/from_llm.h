/* Asks a language model about a project's texts, and stores each answer as it comes. So a run that
 * is stopped loses only the requests that were under way. Nothing here prints. */
#pragma once

#include "sampler/transfer/transfer.h"

typedef struct {
    const char *url, *model, *source;
    const char *key; /* or NULL */
    int64_t budget;  /* texts */
    int64_t parallel, examples;
} llm_options_t;

/* Puts in `summary` source, asked, answered, failed, remaining, prompt_tokens and
 * completion_tokens, also after a failure if anything was asked. */
int suggest_from_llm(const transfer_t *transfer, const llm_options_t *options, json_t *summary,
                     err_t *err);
/* Sends the model nothing. Returns source, texts, remaining, estimated_prompt_tokens and the first
 * `request`. */
json_t *suggest_rehearse_llm(const transfer_t *transfer, const llm_options_t *options, err_t *err);
