/* A backup is a gzip stream, whose checksum shows damage. It holds a line that names the version,
 * then blocks of a u32 size and that many bytes: the project's record, the pieces that backup.lua
 * makes, and an empty one. */
#include "proto/params.h"
#include "sampler/formats/file.h"
#include "sampler/transfer/transfer.h"

#include <unistd.h>
#include <zlib.h>

#define MAGIC "cartal backup "
#define VERSION "1"

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(gzFile, gzclose, NULL)

static message_t *step(const transfer_t *self, const char *op, const char *upload, json_t *params,
                       GBytes *frame, err_t *err)
{
    json_object_update_new(params,
                           json_pack("{s:s, s:s}", "project", self->project, "upload", upload));
    g_autoptr(GPtrArray) frames = frames_new();
    if (frame)
        g_ptr_array_add(frames, g_bytes_ref(frame));
    return self->remote->request(self->remote->context, op, params, frames, err);
}

/* Writes the reply's frame, or for NULL the empty block. */
static int write_block(gzFile out, const message_t *reply, err_t *err)
{
    size_t size = 0;
    const void *bytes = "";
    if (reply && reply->frames->len > 0)
        bytes = g_bytes_get_data(reply->frames->pdata[0], &size);
    uint32_t header = (uint32_t)size;
    if (gzwrite(out, &header, sizeof header) <= 0 || gzwrite(out, bytes, header) != (int)size ||
        (!reply && gzflush(out, Z_FINISH) != Z_OK))
        return file_error(err, "write", "the backup");
    return 0;
}

static int write_key(const transfer_t *self, const char *upload, json_t *name, gzFile out,
                     err_t *err)
{
    json_auto_t *cursor = NULL;
    do {
        json_t *params = json_pack("{s:O, s:o*}", "name", name, "cursor", g_steal_pointer(&cursor));
        OWNED(message) *piece = step(self, "backup_read", upload, params, NULL, err);
        if (!piece || write_block(out, piece, err) < 0)
            return -1;
        cursor = json_incref(json_object_get(message_result(piece), "cursor"));
    } while (cursor);
    return 0;
}

static int write_snapshot(const transfer_t *self, const char *upload, const message_t *start,
                          FILE *file, err_t *err)
{
    g_auto(gzFile) out = gzdopen(dup(fileno(file)), "wb1");
    if (!out || gzputs(out, MAGIC VERSION "\n") < 0)
        return file_error(err, "write", "the backup");
    if (write_block(out, start, err) < 0)
        return -1;
    const json_t *names = json_object_get(message_result(start), "names");
    for (size_t i = 0; i < json_array_size(names); i++) {
        if (write_key(self, upload, json_array_get(names, i), out, err) < 0)
            return -1;
        progress_report(self->progress, "saving", i + 1, json_array_size(names));
    }
    return write_block(out, NULL, err);
}

json_t *transfer_backup(const transfer_t *self, FILE *out, err_t *err)
{
    g_autofree char *upload = g_uuid_string_random();
    OWNED(message) *start = step(self, "backup_start", upload, json_object(), NULL, err);
    if (!start)
        return NULL;
    bool written = write_snapshot(self, upload, start, out, err) == 0;
    transfer_discard(self, upload, written ? NULL : err);
    json_object_del(message_result(start), "names");
    return written ? json_incref(message_result(start)) : NULL;
}

static int damaged(const char *path, err_t *err)
{
    return err_set(err, ERR_INPUT, "%s: the backup is damaged or cut short", path);
}

static int read_version(gzFile in, const char *path, err_t *err)
{
    char line[32];
    if (!gzgets(in, line, sizeof line) || !g_str_has_prefix(line, MAGIC) || gzdirect(in))
        return err_set(err, ERR_INPUT, "%s is not a backup as `cartal backup` writes it", path);
    const char *version = g_strchomp(line + strlen(MAGIC));
    if (strcmp(version, VERSION) != 0)
        return err_set(err, ERR_INPUT,
                       "%s is a backup of version %s, and this cartal reads " VERSION, path,
                       version);
    return 0;
}

static GBytes *read_block(gzFile in, const char *path, err_t *err)
{
    uint32_t size;
    if (gzread(in, &size, sizeof size) == sizeof size && size <= MESSAGE_MAX_FRAME) {
        g_autofree char *bytes = g_malloc(size + 1);
        if (gzread(in, bytes, size) == (int)size)
            return g_bytes_new_take(g_steal_pointer(&bytes), size);
    }
    damaged(path, err);
    return NULL;
}

/* Returns how many there were. */
static json_int_t send_pieces(const transfer_t *self, const char *upload, gzFile in,
                              const char *path, err_t *err)
{
    for (json_int_t n = 0;; n++) {
        g_autoptr(GBytes) piece = read_block(in, path, err);
        if (!piece)
            return -1;
        if (g_bytes_get_size(piece) == 0) {
            /* Reading past the end makes zlib compare the checksum. */
            int problem = Z_OK;
            bool ended = gzgetc(in) < 0;
            gzerror(in, &problem);
            return ended && problem == Z_OK ? n : damaged(path, err);
        }
        OWNED(message) *reply = step(self, "restore_put", upload, json_object(), piece, err);
        if (!reply)
            return err->code == ERR_INPUT ? damaged(path, err) : -1;
        progress_report(self->progress, "restoring", (size_t)n + 1, 0);
    }
}

/* Closes `opened`. */
static json_t *restore(const transfer_t *self, gzFile opened, const char *path, err_t *err)
{
    g_auto(gzFile) in = opened;
    if (!in) {
        file_error(err, "open", path);
        return NULL;
    }
    g_autoptr(GBytes) record = read_version(in, path, err) < 0 ? NULL : read_block(in, path, err);
    if (!record)
        return NULL;
    json_auto_t *fields =
        json_loadb(g_bytes_get_data(record, NULL), g_bytes_get_size(record), 0, NULL);
    transfer_t named = *self;
    named.project = self->project ? self->project : params_string(fields, "name");
    if (!fields || !named.project) {
        damaged(path, err);
        return NULL;
    }

    g_autofree char *upload = g_uuid_string_random();
    json_int_t pieces = send_pieces(&named, upload, in, path, err);
    OWNED(message) *reply = pieces < 0 ? NULL
                                       : step(&named, "restore_commit", upload,
                                              json_pack("{s:I}", "pieces", pieces), record, err);
    if (!reply)
        transfer_discard(&named, upload, err);
    return reply ? json_incref(message_result(reply)) : NULL;
}

json_t *transfer_restore_stream(const transfer_t *self, FILE *in, const char *name, err_t *err)
{
    return restore(self, gzdopen(dup(fileno(in)), "rb"), name, err);
}

json_t *transfer_restore(const transfer_t *self, const char *path, err_t *err)
{
    return strcmp(path, "-") == 0 ? transfer_restore_stream(self, stdin, path, err)
                                  : restore(self, gzopen(path, "rbe"), path, err);
}
