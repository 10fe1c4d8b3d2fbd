#include "sampler/scheduler/rounds/label_memory.h"

#include "sampler/store/label_changes.h"
#include "sampler/store/opinions.h"
#include "sampler/store/rounds.h"

enum {
    LEAST_LABELS = 1000,  /* fewer are quicker to read and write whole */
    LABELS_AN_EVENT = 10, /* that can be read in the time that one event takes */
    /* A difference is written again by every round, and the whole only once. Their sum is least
     * where differences grow to about the root of the whole, times the root of this. */
    CHANGES_A_ROUND = 64,
};

static const char READ[] = "labels as read", WRITTEN[] = "labels as written";

typedef struct {
    labels_t *labels;
    int64_t moment; /* the event up to which they were read, or the round that holds them */
} memory_t;

static void clear(void *data)
{
    labels_destroy(&((memory_t *)data)->labels);
}

static void memory_destroy(memory_t **self_p)
{
    if (*self_p)
        g_atomic_rc_box_release_full(g_steal_pointer(self_p), clear);
}

static void remember(pool_notes_t *notes, const char *kind, const char *key, const labels_t *labels,
                     int64_t moment)
{
    if (labels->n < LEAST_LABELS)
        return;
    OWNED(strings) *no_changes = strings_new();
    OWNED(memory) *self = g_atomic_rc_box_new(memory_t);
    *self = (memory_t){labels_changed(labels, no_changes), moment};
    pool_notes_keep(notes, kind, key, self, clear);
}

labels_t *label_memory_read(const errand_t *errand, err_t *err)
{
    store_t *store = errand->workshop->store;
    json_auto_t *status = store_update_consensus(store, errand->project, err);
    json_auto_t *now =
        status ? store_ask(store, "answers_version", errand->project, NULL, err) : NULL;
    if (!now)
        return NULL;
    OWNED(pool_notes) *notes = workshop_notes(errand->workshop, params_string(now, "uid"));
    const char *version = params_string(now, "version");
    int64_t events = params_int(now, "events");

    OWNED(memory) *last = pool_notes_recall(notes, READ, version);
    bool is_recent = last && events >= last->moment &&
                     (size_t)(events - last->moment) * LABELS_AN_EVENT < last->labels->n;
    OWNED(strings) *changes =
        is_recent ? store_read_answers(store, errand->project, last->moment, events) : NULL;
    labels_t *labels = changes ? labels_changed(last->labels, changes)
                               : store_read_labels(store, errand->project, err);
    if (labels)
        remember(notes, READ, version, labels, events);
    return labels;
}

/* 1 where the store has not kept the round that args names as the base. */
static int publish(const errand_t *errand, json_t *args, GPtrArray *blobs, size_t slot,
                   GBytes *labels, err_t *err)
{
    g_bytes_unref(blobs->pdata[slot]);
    blobs->pdata[slot] = labels;
    OWNED(store_reply) *reply =
        store_wait(errand->workshop->store,
                   &(store_call_t){"round_publish", errand->project, args, blobs}, err);
    return reply ? params_flag(reply->result, "lacks_base") : -1;
}

int label_memory_publish(const fitting_t *fitting, json_t *args, GPtrArray *blobs, size_t slot,
                         err_t *err)
{
    const errand_t *errand = &fitting->view->errand;
    const labels_t *labels = fitting->labels;
    pool_notes_t *notes = fitting->view->notes;
    OWNED(memory) *base = pool_notes_recall(notes, WRITTEN, NULL);
    OWNED(strings) *changes = base ? labels_difference(base->labels, labels) : NULL;
    size_t n = changes ? changes->n / 2 : 0;
    if (changes && n * n < CHANGES_A_ROUND * labels->n) {
        json_object_set_new(args, "base", json_integer(base->moment));
        int outcome = publish(errand, args, blobs, slot, PACKED(strings_pack, changes), err);
        if (outcome <= 0)
            return outcome;
        json_object_del(args, "base");
    }
    if (publish(errand, args, blobs, slot, PACKED(labels_pack, labels), err) < 0)
        return -1;
    remember(notes, WRITTEN, "", labels, params_int(args, "round"));
    return 0;
}
