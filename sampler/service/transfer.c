#include "sampler/service/transfer.h"

void transfer_add_notes(const transfer_t *self, const strings_t *notes)
{
    for (size_t i = 0; i < notes->n; i++)
        strings_add(self->notes, strings_get(notes, i));
}

void transfer_discard(const transfer_t *self, const char *upload, const err_t *cause)
{
    if (cause && cause->code == ERR_UNAVAILABLE)
        return;
    json_t *params = json_pack("{s:s, s:s}", "project", self->project, "upload", upload);
    json_decref(remote_call(self->remote, "discard", params, &(err_t){0}));
}
