#include "workers/jobs/parcels.h"

#include "proto/params.h"

static GBytes *fetch(const job_t *job, const json_t *parcel, size_t size, err_t *err)
{
    g_autoptr(GByteArray) bytes = g_byte_array_sized_new((unsigned)size);
    for (json_int_t piece = 0; bytes->len < size; piece++) {
        progress_report(job->progress, "fetching the labels", bytes->len, size);
        json_t *params =
            json_pack("{s:s?, s:s?, s:s?, s:I}", "project", params_string(job->params, "project"),
                      "uid", params_string(job->params, "uid"), "parcel",
                      params_string(parcel, "name"), "shard", piece);
        OWNED(message) *reply =
            client_request(job->client, "worker_fetch", params, NULL, NULL, err);
        if (!reply)
            return NULL;
        unpack_t in = frames_unpack(reply->frames, 0);
        if (in.left != MIN(PARCEL_PIECE, size - bytes->len)) {
            err_set(err, ERR_INPUT, "the server sent a piece of the wrong size");
            return NULL;
        }
        pack_array(bytes, in.next, in.left, 1);
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
}

GPtrArray *parcels_fetch(const job_t *job, err_t *err)
{
    g_autoptr(GPtrArray) inputs = frames_append(frames_new(), job->inputs);
    size_t i;
    const json_t *parcel;
    json_array_foreach (json_object_get(job->params, "parcels"), i, parcel) {
        size_t frame = (size_t)params_int(parcel, "frame"),
               size = (size_t)params_int(parcel, "size");
        if (frame >= inputs->len || size > PARCEL_MAX_BYTES) {
            err_set(err, ERR_USAGE, "the job names a parcel that it cannot have");
            return NULL;
        }
        GBytes *bytes = fetch(job, parcel, size, err);
        if (!bytes)
            return NULL;
        g_bytes_unref(inputs->pdata[frame]);
        inputs->pdata[frame] = bytes;
    }
    return g_steal_pointer(&inputs);
}
