#include "sampler/store/fcall.h"

#include "proto/message.h"

size_t fcall_format(const library_t *library, const store_call_t *call, char **command)
{
    if (g_str_equal(call->function, FCALL_GET))
        return (size_t)redisFormatCommand(command, "GET %s", call->project);
    const char *project = call->project ? call->project : "";
    g_autofree char *function = g_strconcat(library->prefix, call->function, NULL);
    g_autofree char *record = g_strconcat("cartal:{", project, "}", NULL);
    /* Sorted, so that a repeated request is the same text. */
    g_autofree char *args =
        call->args ? json_dumps(call->args, JSON_COMPACT | JSON_SORT_KEYS) : NULL;
    const char *head[] = {
        "FCALL", function, "1", record, project, call->key ? call->key : "", args ? args : "{}"};

    size_t n_head = G_N_ELEMENTS(head), n = n_head + (call->blobs ? call->blobs->len : 0);
    g_autofree const char **words = g_new(const char *, n);
    g_autofree size_t *sizes = g_new(size_t, n);
    for (size_t i = 0; i < n_head; i++)
        sizes[i] = strlen(words[i] = head[i]);
    for (size_t i = n_head; i < n; i++) {
        const char *bytes = g_bytes_get_data(call->blobs->pdata[i - n_head], &sizes[i]);
        words[i] = bytes ? bytes : "";
    }
    return (size_t)redisFormatCommandArgv(command, (int)n, words, sizes);
}

/* A function's reply is its JSON result, its blobs, and the number 1 if it may have written. */
store_reply_t *fcall_parse(redisReply *reply, bool *wrote, err_t *err)
{
    if (reply->type == REDIS_REPLY_ERROR) {
        redis_failure(reply->str, err);
        return NULL;
    }
    OWNED(store_reply) *self = g_new0(store_reply_t, 1);
    self->blobs = frames_new();
    if (reply->type == REDIS_REPLY_STRING) {
        char *bytes = g_steal_pointer(&reply->str);
        g_ptr_array_add(self->blobs, g_bytes_new_with_free_func(bytes, reply->len, free, bytes));
    }
    if (reply->type == REDIS_REPLY_STRING || reply->type == REDIS_REPLY_NIL)
        self->result = json_object();
    for (size_t i = 0; i < reply->elements; i++) {
        redisReply *part = reply->element[i];
        char *bytes = part->str;
        if (part->type == REDIS_REPLY_INTEGER) {
            *wrote = true;
        } else if (i == 0) {
            self->result = json_loadb(bytes, part->len, 0, NULL);
        } else {
            g_ptr_array_add(self->blobs, g_bytes_new_with_free_func(bytes, part->len, free, bytes));
            part->str = NULL;
        }
    }
    if (self->result)
        return g_steal_pointer(&self);
    err_set(err, ERR_SYSTEM, "the store's reply is not JSON");
    return NULL;
}
