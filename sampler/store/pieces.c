#include "sampler/store/pieces.h"

#include "proto/message.h"
#include "proto/params.h"

enum {
    PIECE_ENTRIES = 16, /* few enough that a call mostly casts whole pieces */
    PIECE_BYTES = 16 << 10,
    CALL_PIECES = 256,
    CALL_BYTES = 256 << 10,
    PROBE_EVERY = 16, /* calls that cast */
    MAX_EFFORT = 10,
};

struct pieces {
    const upload_t *upload;
    char attempt[24];
    json_t *piece; /* that is being filled */
    size_t piece_bytes;
    GPtrArray *unsent;
    size_t unsent_bytes;
    int64_t n;
};

pieces_t *pieces_new(const upload_t *upload)
{
    pieces_t *self = g_new(pieces_t, 1);
    *self = (pieces_t){.upload = upload, .piece = json_array(), .unsent = frames_new()};
    g_snprintf(self->attempt, sizeof self->attempt, "%08x%08x:", g_random_int(), g_random_int());
    return self;
}

void pieces_destroy(pieces_t **self_p)
{
    g_autofree pieces_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    json_decref(self->piece);
    g_ptr_array_unref(self->unsent);
}

const char *pieces_attempt(const pieces_t *self)
{
    return self->attempt;
}

static void close_piece(pieces_t *self)
{
    char *text = json_dumps(self->piece, JSON_COMPACT);
    size_t size = strlen(text);
    g_ptr_array_add(self->unsent, g_bytes_new_take(text, size));
    self->unsent_bytes += size;
    self->n++;
    json_array_clear(self->piece);
    self->piece_bytes = 0;
}

static int send_pieces(pieces_t *self, err_t *err)
{
    json_t *args = json_pack("{s:s}", "attempt", self->attempt);
    OWNED(store_reply) *reply = upload_call(self->upload, "stage_pieces", args, self->unsent, err);
    g_ptr_array_set_size(self->unsent, 0);
    self->unsent_bytes = 0;
    return reply ? 0 : -1;
}

static int add_entry(pieces_t *self, json_t *entry, size_t bytes, err_t *err)
{
    json_array_append_new(self->piece, entry);
    self->piece_bytes += bytes;
    if (json_array_size(self->piece) == PIECE_ENTRIES || self->piece_bytes >= PIECE_BYTES)
        close_piece(self);
    bool is_full = self->unsent->len == CALL_PIECES || self->unsent_bytes >= CALL_BYTES;
    return is_full ? send_pieces(self, err) : 0;
}

int pieces_add_vote(pieces_t *self, uint32_t row, const char *annotator, const char *label,
                    err_t *err)
{
    json_t *entry = json_pack("[I, s, s]", (json_int_t)row, annotator, label);
    return add_entry(self, entry, strlen(annotator) + strlen(label), err);
}

int pieces_add_first_label(pieces_t *self, uint32_t row, const char *label, err_t *err)
{
    json_t *entry = json_pack("[I, s, s, i]", (json_int_t)row, "", label, 1);
    return add_entry(self, entry, strlen(label), err);
}

int pieces_add_grown(pieces_t *self, uint32_t group, err_t *err)
{
    return add_entry(self, json_pack("[I]", (json_int_t)group), 0, err);
}

int64_t pieces_finish(pieces_t *self, err_t *err)
{
    if (json_array_size(self->piece) > 0)
        close_piece(self);
    return self->unsent->len > 0 && send_pieces(self, err) < 0 ? -1 : self->n;
}

/* A slow disk makes every caller wait for an fsync, so there a call may work as long as one takes.
 * Now and then a call that casts a single vote measures that, and the quickest counts. */
int pieces_cast(const upload_t *upload, const char *function, int64_t deadline, err_t *err)
{
    double effort = 1;
    int64_t quickest = G_MAXINT64;
    for (unsigned n = 1;; n++) {
        bool is_probe = n % PROBE_EVERY == 0;
        int64_t started = g_get_monotonic_time();
        json_t *args = json_pack("{s:f}", "effort", is_probe ? 0 : effort);
        OWNED(store_reply) *reply = upload_call(upload, function, args, NULL, err);
        int64_t ended = g_get_monotonic_time();
        if (!reply)
            return -1;
        if (!params_flag(reply->result, "pending") || ended > deadline)
            return 0;
        if (is_probe)
            quickest = MIN(quickest, ended - started);
        if (n >= 3 * PROBE_EVERY)
            effort = CLAMP((double)quickest / G_TIME_SPAN_MILLISECOND, 1, MAX_EFFORT);
    }
}
