#include "sampler/editing/edit_call.h"

const param_t edit_result[] = {
    {"edit", PARAM_INT, .help = "Its number; absent where nothing changed"},
    {"changed", PARAM_INT, .help = "Items; for an edit of classes, votes", .required = true},
    {"summary", PARAM_STRING, .help = "What was done", .required = true},
    {"notice", PARAM_STRING, .help = "What else follows from it"},
    {0},
};

json_t *edit_call(call_t *call, int (*plan)(void *call, edit_t *edit, err_t *err), err_t *err)
{
    g_autofree char *params = json_dumps(call->params, JSON_COMPACT | JSON_SORT_KEYS);
    g_autoptr(GChecksum) sha1 = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(sha1, (const guchar *)call->operation->name, -1);
    g_checksum_update(sha1, (const guchar *)params, -1);
    for (size_t i = 0; i < call->frames->len; i++)
        g_checksum_update(sha1, g_bytes_get_data(call->frames->pdata[i], NULL),
                          (gssize)g_bytes_get_size(call->frames->pdata[i]));
    edit_request_t request = {.store = call->store,
                              .project = call->project,
                              .key = call->key,
                              .digest = g_checksum_get_string(sha1),
                              .plan = plan,
                              .context = call};
    return edit_make(&request, err);
}

void edit_describe(edit_t *edit, const char *kind, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    json_object_set_new(edit->plan, "summary", json_vsprintf(format, values));
    va_end(values);
    json_object_set_new(edit->plan, "kind", json_string(kind));
}

void edit_describe_items(edit_t *edit, const char *kind, const char *verb, size_t n)
{
    edit_describe(edit, kind, "%s %zu item%s", verb, n, n == 1 ? "" : "s");
}
