#include "sampler/store/call.h"

void store_reply_destroy(store_reply_t **self_p)
{
    store_reply_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    json_decref(self->result);
    g_clear_pointer(&self->blobs, g_ptr_array_unref);
    g_free(self);
}
