#include "sampler/suggest/from_llm.h"

#include "proto/params.h"
#include "sampler/suggest/chat.h"
#include "sampler/suggest/prompt.h"

enum {
    PAGE = 250,                 /* texts, after which the order is worked out anew */
    MOST_FAILURES_RUNNING = 20, /* after which the fault is not the texts' */
    BYTES_A_TOKEN = 4,
};

typedef struct {
    const transfer_t *transfer;
    const llm_options_t *options;
    chat_t *chat;
    GHashTable *asked; /* ids */
    json_t *causes;    /* of failures -> how many */
    int64_t total, remaining, answered, failed, failures_running, shortened;
    int64_t prompt_tokens, completion_tokens;
    err_t stop; /* why no more is asked; ERR_NONE until then */
} run_t;

static json_t *read_page(const transfer_t *transfer, const llm_options_t *options, int64_t n,
                         err_t *err)
{
    json_t *params =
        json_pack("{s:s, s:s, s:I, s:I}", "project", transfer->project, "source", options->source,
                  "n", (json_int_t)MIN(n, PAGE), "examples", (json_int_t)options->examples);
    return remote_call(transfer->remote, "suggest_next", params, err);
}

static void stop(run_t *self, const err_t *cause)
{
    if (self->stop.code == ERR_NONE)
        self->stop = *cause;
    chat_wind_down(self->chat);
}

static void count_failure(run_t *self, err_t *failure)
{
    self->failed++;
    json_object_set_new(self->causes, failure->message,
                        json_integer(params_int(self->causes, failure->message) + 1));
    if (++self->failures_running < MOST_FAILURES_RUNNING)
        return;
    err_prefix(failure, "stopped after %d failures in a row", MOST_FAILURES_RUNNING);
    stop(self, failure);
}

/* A text without a usable answer is stored as such, so that the next run asks about it last. */
static void take_reply(run_t *self, const json_t *page, chat_reply_t *reply, json_t *suggestions)
{
    json_auto_t *completion = reply->completion;
    const json_t *usage = json_object_get(completion, "usage");
    self->prompt_tokens += CLAMP(params_int(usage, "prompt_tokens"), 0, G_MAXINT32);
    self->completion_tokens += CLAMP(params_int(usage, "completion_tokens"), 0, G_MAXINT32);
    json_t *label = completion ? prompt_read_answer(page, completion, &reply->failure) : NULL;
    if (label) {
        self->answered++;
        self->failures_running = 0;
    } else if (reply->failure.code == ERR_INPUT) {
        count_failure(self, &reply->failure);
    } else {
        stop(self, &reply->failure);
        return;
    }
    json_array_append_new(
        suggestions,
        json_pack("{s:O, s:o*}", "id", json_object_get(reply->tag, "id"), "label", label));
}

static int store_replies(run_t *self, const json_t *page, err_t *err)
{
    json_auto_t *suggestions = json_array();
    for (chat_reply_t reply; chat_take(self->chat, &reply);)
        take_reply(self, page, &reply, suggestions);
    g_autofree char *stage = g_strdup_printf("asking, %" G_GINT64_FORMAT " tokens so far",
                                             self->prompt_tokens + self->completion_tokens);
    progress_report(self->transfer->progress, stage, (size_t)(self->answered + self->failed),
                    (size_t)self->total);
    if (json_array_size(suggestions) == 0)
        return 0;
    json_t *params = json_pack("{s:s, s:s, s:O}", "project", self->transfer->project, "source",
                               self->options->source, "suggestions", suggestions);
    json_auto_t *result = remote_call(self->transfer->remote, "suggest", params, err);
    return result ? 0 : -1;
}

static bool may_ask(const run_t *self)
{
    return self->stop.code == ERR_NONE && g_hash_table_size(self->asked) < self->options->budget;
}

static int ask_page(run_t *self, const json_t *page, err_t *err)
{
    const json_t *items = json_object_get(page, "items");
    size_t next = 0;
    do {
        while (next < json_array_size(items) && may_ask(self) &&
               chat_pending(self->chat) < (size_t)self->options->parallel) {
            const json_t *item = json_array_get(items, next++);
            if (!g_hash_table_add(self->asked, g_strdup(params_string(item, "id"))))
                continue;
            self->shortened += params_flag(item, "shortened");
            chat_start(self->chat, prompt_request(page, item, self->options->model), item);
        }
        chat_work(self->chat);
        if (store_replies(self, page, err) < 0)
            return -1;
    } while (chat_pending(self->chat) > 0 || (next < json_array_size(items) && may_ask(self)));
    return 0;
}

static int ask_all(run_t *self, err_t *err)
{
    for (unsigned before = UINT_MAX; may_ask(self) && g_hash_table_size(self->asked) != before;) {
        before = g_hash_table_size(self->asked);
        json_auto_t *page =
            read_page(self->transfer, self->options, self->options->budget - before, err);
        if (!page)
            return -1;
        if (before == 0) {
            self->remaining = params_int(page, "remaining");
            self->total = MIN(self->remaining, self->options->budget);
        }
        if (ask_page(self, page, err) < 0)
            return -1;
    }
    *err = self->stop;
    return self->stop.code == ERR_NONE ? 0 : -1;
}

static void add_note(const run_t *self, const char *what, int64_t n)
{
    g_autofree char *note =
        g_strdup_printf("%" G_GINT64_FORMAT " %s: %s", n, n == 1 ? "text" : "texts", what);
    if (n > 0 && self->transfer->notes->n < MOST_FAILURES_RUNNING)
        strings_add(self->transfer->notes, note);
}

static void summarize(const run_t *self, json_t *summary)
{
    add_note(self, "too long, so the model saw only the start", self->shortened);
    const char *cause;
    json_t *count;
    json_object_foreach (self->causes, cause, count)
        add_note(self, cause, json_integer_value(count));
    json_object_update_new(
        summary, json_pack("{s:s, s:I, s:I, s:I, s:I, s:I, s:I}", "source", self->options->source,
                           "asked", (json_int_t)self->answered + self->failed, "answered",
                           (json_int_t)self->answered, "failed", (json_int_t)self->failed,
                           "remaining", (json_int_t)MAX(self->remaining - self->answered, 0),
                           "prompt_tokens", (json_int_t)self->prompt_tokens, "completion_tokens",
                           (json_int_t)self->completion_tokens));
}

int suggest_from_llm(const transfer_t *transfer, const llm_options_t *options, json_t *summary,
                     err_t *err)
{
    OWNED(chat) *chat = chat_new(options->url, options->key, err);
    if (!chat)
        return -1;
    g_autoptr(GHashTable) asked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_auto_t *causes = json_object();
    run_t run = {
        .transfer = transfer, .options = options, .chat = chat, .asked = asked, .causes = causes};
    int status = ask_all(&run, err);
    if (status == 0 || run.answered + run.failed > 0)
        summarize(&run, summary);
    if (status == 0 && run.failed > 0 && run.answered == 0)
        return err_set(err, ERR_INPUT, "the model gave no usable answer");
    return status;
}

json_t *suggest_rehearse_llm(const transfer_t *transfer, const llm_options_t *options, err_t *err)
{
    OWNED(chat) *chat = chat_new(options->url, options->key, err);
    json_auto_t *page = chat ? read_page(transfer, options, options->budget, err) : NULL;
    if (!page)
        return NULL;
    const json_t *items = json_object_get(page, "items");
    json_auto_t *first = NULL;
    size_t bytes = 0, n = json_array_size(items);
    for (size_t i = 0; i < n; i++) {
        json_auto_t *request = prompt_request(page, json_array_get(items, i), options->model);
        bytes += json_dumpb(request, NULL, 0, JSON_COMPACT);
        first = first ? first : json_incref(request);
    }
    json_int_t remaining = params_int(page, "remaining"), texts = MIN(remaining, options->budget);
    return json_pack("{s:s, s:I, s:I, s:I, s:O*}", "source", options->source, "texts", texts,
                     "remaining", remaining, "estimated_prompt_tokens",
                     texts * (json_int_t)(bytes / MAX(n, 1)) / BYTES_A_TOKEN, "request", first);
}
