#include "sampler/store/upload.h"

store_reply_t *upload_call(const upload_t *self, const char *function, json_t *args,
                           const GPtrArray *blobs, err_t *err)
{
    json_auto_t *all = args ? args : json_object();
    json_object_set_new(all, "upload", json_string(self->name));
    return store_wait(self->store, &(store_call_t){function, self->project, all, blobs}, err);
}

int upload_put(const upload_t *self, json_t *names, const GPtrArray *blobs, err_t *err)
{
    OWNED(store_reply) *reply =
        upload_call(self, "import_put", json_pack("{s:o}", "names", names), blobs, err);
    return reply ? 0 : -1;
}

GPtrArray *upload_get(const upload_t *self, json_t *names, err_t *err)
{
    OWNED(store_reply) *reply =
        upload_call(self, "import_get", json_pack("{s:o}", "names", names), NULL, err);
    return reply ? g_steal_pointer(&reply->blobs) : NULL;
}

void upload_discard(const upload_t *self)
{
    store_reply_t *reply = upload_call(self, "discard", NULL, NULL, &(err_t){0});
    store_reply_destroy(&reply);
}
