#include "sampler/service/remote.h"

json_t *remote_call(const remote_t *self, const char *op, json_t *params, err_t *err)
{
    OWNED(message) *reply = self->request(self->context, op, params, NULL, err);
    return reply ? json_incref(message_result(reply)) : NULL;
}
