#include "sampler/store/direct.h"

#include "proto/params.h"
#include "sampler/store/fcall.h"

char *direct_locate(store_t *store, const char *project, err_t *err)
{
    json_auto_t *result = store_ask(store, "shard_location", project, NULL, err);
    return g_strdup(params_string(result, "location"));
}

shard_t *direct_read_shard(store_t *store, const char *location, size_t number, err_t *err)
{
    g_autofree char *key = g_strdup_printf("%s%zu", location, number);
    OWNED(store_reply) *reply = store_wait(store, &(store_call_t){FCALL_GET, key}, err);
    if (reply && reply->blobs->len == 0)
        err_set(err, ERR_NOT_FOUND, "the project was deleted while it was being read");
    if (!reply || reply->blobs->len == 0)
        return NULL;
    g_autoptr(GBytes) none = g_bytes_new(NULL, 0);
    return shard_unpack(reply->blobs->pdata[0], none, none, err);
}
