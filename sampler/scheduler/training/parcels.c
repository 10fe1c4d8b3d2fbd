#include "sampler/scheduler/training/parcels.h"

#include "workers/jobs/parcels.h"

typedef struct {
    workshop_t *workshop;
    job_request_t request; /* without the parcels */
    GPtrArray *keys;       /* theirs in the workshop */
} shipment_t;

/* A worker that may see only one project gets no other's. Caller frees. */
static char *key_of(const char *project, const char *name)
{
    return g_strdup_printf("%s %s", name, project);
}

static void shipment_clear(shipment_t *self)
{
    g_mutex_lock(&self->workshop->lock);
    for (size_t i = 0; i < self->keys->len; i++)
        g_hash_table_remove(self->workshop->parcels, self->keys->pdata[i]);
    g_mutex_unlock(&self->workshop->lock);
    g_ptr_array_unref(self->keys);
    job_request_clear(&self->request);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(shipment_t, shipment_clear)

static size_t largest_frame(const GPtrArray *frames)
{
    size_t largest = 0;
    for (size_t i = 1; i < frames->len; i++)
        if (frames_unpack(frames, i).left > frames_unpack(frames, largest).left)
            largest = i;
    return largest;
}

/* The parcels are borrowed from `request`. */
static shipment_t shipment_of(workshop_t *workshop, const job_request_t *request)
{
    shipment_t self = {workshop, *request, g_ptr_array_new_with_free_func(g_free)};
    self.request.params = json_copy(request->params);
    GPtrArray *inputs = self.request.inputs = frames_append(frames_new(), request->inputs);
    json_auto_t *parcels = json_array();
    while (json_array_size(parcels) < inputs->len && frames_check(inputs, &(err_t){0}) < 0) {
        size_t frame = largest_frame(inputs);
        GBytes *bytes = request->inputs->pdata[frame];
        g_autofree char *name = g_uuid_string_random();
        json_array_append_new(parcels,
                              json_pack("{s:I, s:s, s:I}", "frame", (json_int_t)frame, "name", name,
                                        "size", (json_int_t)g_bytes_get_size(bytes)));
        g_bytes_unref(inputs->pdata[frame]);
        inputs->pdata[frame] = g_bytes_new(NULL, 0);
        char *key = key_of(request->project, name);
        g_ptr_array_add(self.keys, key);
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&workshop->lock);
        g_hash_table_insert(workshop->parcels, key, bytes);
    }
    if (self.keys->len > 0) {
        json_object_set(self.request.params, "parcels", parcels);
        self.request.needs = PARCELS_TAG;
    }
    return self;
}

message_t *parcels_run(workshop_t *workshop, const job_request_t *request, err_t *err)
{
    g_auto(shipment_t) shipment = shipment_of(workshop, request);
    return dispatcher_run(workshop->dispatcher, &shipment.request, err);
}

int parcels_spread(workshop_t *workshop, const job_request_t *request, const spread_t *spread,
                   err_t *err)
{
    g_auto(shipment_t) shipment = shipment_of(workshop, request);
    return dispatcher_spread(workshop->dispatcher, &shipment.request, spread, err);
}

GBytes *parcels_piece(workshop_t *workshop, const char *project, const char *name, size_t piece,
                      err_t *err)
{
    g_autofree char *key = key_of(project, name);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&workshop->lock);
    GBytes *bytes = g_hash_table_lookup(workshop->parcels, key);
    size_t size = bytes ? g_bytes_get_size(bytes) : 0, first = piece * PARCEL_PIECE;
    if (first < size)
        return g_bytes_new_from_bytes(bytes, first, MIN(PARCEL_PIECE, size - first));
    err_set(err, ERR_NOT_FOUND, "no job has such a parcel");
    return NULL;
}
