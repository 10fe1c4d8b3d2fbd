#include "sampler/server/data/salvage.h"

#include "sampler/formats/file.h"
#include "sampler/server/data/checksums.h"
#include "sampler/server/data/inspection.h"
#include "sampler/server/data/transactions.h"

static const log_file_t empty_base = {"appendonly.aof.1.base.aof", .number = 1, .is_base = true};
static const log_file_t only_increment = {"appendonly.aof.1.incr.aof", .number = 1};

/* Without a manifest: the ledger names the files, and failing that, the folder does. */
static GArray *guess_files(const char *home)
{
    g_autofree char *records = g_build_filename(home, LEDGER_FOLDER, NULL);
    g_autofree char *folder = g_build_filename(home, LOG_FOLDER, NULL);
    g_autoptr(GArray) found = log_files_in(records);
    g_autoptr(GArray) present = log_files_in(folder);
    g_array_append_vals(found, present->data, present->len);
    log_files_sort(found);
    GArray *files = g_array_new(FALSE, FALSE, sizeof(log_file_t));
    const log_file_t *file = (log_file_t *)found->data;
    for (unsigned i = 0; i < found->len; i++)
        if (i == 0 || !g_str_equal(file[i].name, file[i - 1].name))
            g_array_append_val(files, file[i]);
    /* Two bases mean that a rewrite had just ended, and replaced all but the last increment. */
    while (files->len > 2 && g_array_index(files, log_file_t, 1).is_base) {
        g_array_remove_index(files, 0);
        while (files->len > 2 && !g_array_index(files, log_file_t, files->len - 2).is_base)
            g_array_remove_index(files, files->len - 2);
    }
    return files;
}

static remains_t *read_remains(const char *home, const log_file_t *file, salvage_t *out)
{
    g_autofree char *path = g_build_filename(home, LOG_FOLDER, file->name, NULL);
    g_autofree char *record = g_build_filename(home, LEDGER_FOLDER, file->name, NULL);
    remains_t *remains = remains_read(record, path);
    out->n_mended += remains->n_mended;
    out->last_write = MAX(out->last_write, remains->was.time);
    out->is_vouched_for = remains->was.exists && !remains->was.is_flawed;
    return remains;
}

static bool is_sound_snapshot(const char *home, const log_file_t *file, const remains_t *remains)
{
    if (remains->holes->len > 0 || remains->size == 0)
        return false;
    if (remains->was.covered == remains->size)
        return true;
    /* No record has all of it, but Redis has a checksum of its own in there. */
    g_autofree char *path = g_build_filename(home, LOG_FOLDER, file->name, NULL);
    g_autofree char *redis_tool = g_find_program_in_path("redis-check-rdb");
    char *argv[] = {redis_tool ? redis_tool : "valkey-check-rdb", path, NULL};
    int status;
    GSpawnFlags quiet =
        G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    return !g_spawn_sync(NULL, argv, NULL, quiet, NULL, NULL, NULL, NULL, &status, NULL) ||
           status == 0;
}

static void note_gap(salvage_t *out, log_position_t start, uint64_t size)
{
    if (out->n_gaps++ == 0)
        out->first_gap = start;
    out->n_lost += size;
}

/* Moves `*next_hole` on to the first hole that ends after `start`. */
static bool has_hole(const remains_t *remains, unsigned *next_hole, size_t start, size_t end)
{
    const byte_range_t *holes = (byte_range_t *)remains->holes->data;
    while (*next_hole < remains->holes->len && holes[*next_hole].end <= start)
        ++*next_hole;
    return *next_hole < remains->holes->len && holes[*next_hole].start < end;
}

static bool has_any(const strings_t *commands, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < commands->n; i++) {
        g_autofree char *word = g_strconcat("\r\n", strings_get(commands, i), "\r\n", NULL);
        if (memmem(bytes, size, word, strlen(word)))
            return true;
    }
    return false;
}

typedef struct {
    FILE *sound, *later;
} outputs_t;

static void keep(const outputs_t *outputs, const uint8_t *bytes, size_t size, salvage_t *out)
{
    if (out->n_gaps == 0)
        fwrite(bytes, 1, size, outputs->sound);
    fwrite(bytes, 1, size, outputs->later);
    out->has_later = out->n_gaps > 0;
}

static void copy_transactions(const remains_t *remains, unsigned number, const strings_t *unknown,
                              const outputs_t *outputs, salvage_t *out)
{
    unsigned next_hole = 0;
    size_t kept_to = 0;
    for (size_t start = 0; start < remains->size;) {
        size_t end = start;
        if (transaction_read(remains->bytes, remains->size, &end) != TRANSACTION_WHOLE ||
            has_hole(remains, &next_hole, start, end) ||
            has_any(unknown, remains->bytes + start, end - start)) {
            start = transaction_find(remains->bytes, remains->size, start + 1);
            continue;
        }
        if (start > kept_to)
            note_gap(out, (log_position_t){number, kept_to}, start - kept_to);
        keep(outputs, remains->bytes + start, end - start, out);
        start = kept_to = end;
    }
    size_t rest = remains->size - kept_to;
    bool is_unacknowledged = out->is_vouched_for && kept_to >= remains->was.length;
    if (rest > 0 &&
        !(is_unacknowledged && transaction_is_unfinished(remains->bytes + kept_to, rest)))
        note_gap(out, (log_position_t){number, kept_to}, rest);
}

static output_t *open_log_file(const char *home, const log_file_t *file, err_t *err)
{
    g_autofree char *folder = g_build_filename(home, LOG_FOLDER, NULL);
    g_autofree char *path = g_build_filename(folder, file->name, NULL);
    g_mkdir_with_parents(folder, 0700);
    return output_open(path, err);
}

/* `snapshot` is NULL for an empty one. */
static int finish_log(const char *home, const log_file_t *base, const remains_t *snapshot,
                      output_t *increment, err_t *err)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(log_file_t));
    g_array_append_vals(files, snapshot ? base : &empty_base, 1);
    g_array_append_val(files, only_increment);
    OWNED(output) *file = open_log_file(home, (log_file_t *)files->data, err);
    if (file && snapshot)
        fwrite(snapshot->bytes, 1, snapshot->size, output_stream(file));
    if (!file || output_commit(file, err) < 0 || output_commit(increment, err) < 0)
        return -1;
    return manifest_write(home, files, err);
}

int salvage_log(const char *home, const char *sound, const char *later, const strings_t *unknown,
                salvage_t *out, err_t *err)
{
    *out = (salvage_t){0};
    g_autoptr(GArray) files = inspect_manifest(home, err);
    files = files ? files : guess_files(home);
    OWNED(output) *sound_log = open_log_file(sound, &only_increment, err);
    OWNED(output) *later_log = sound_log ? open_log_file(later, &only_increment, err) : NULL;
    if (!later_log)
        return -1;

    /* The first base is of an empty store, so it is no loss. Without a later one, the increments
     * refer to items that are gone. */
    const log_file_t *file = (log_file_t *)files->data, *end = file + files->len;
    const log_file_t *base = file < end && file->is_base ? file++ : NULL;
    bool needs_base = base ? base->number > 1 : file == end || file->number > 1;
    OWNED(remains) *snapshot = base && needs_base ? read_remains(home, base, out) : NULL;
    if (snapshot && snapshot->was.is_uneven)
        snapshot->size = snapshot->was.length; /* a base never grows */
    if (needs_base && !(snapshot && is_sound_snapshot(home, base, snapshot))) {
        note_gap(out, (log_position_t){0}, snapshot ? snapshot->size : 0);
        remains_destroy(&snapshot);
    }
    bool is_baseless = out->n_gaps > 0;
    outputs_t outputs = {output_stream(sound_log), output_stream(later_log)};
    for (; file < end; file++) {
        OWNED(remains) *remains = read_remains(home, file, out);
        if (is_baseless)
            out->n_lost += remains->size;
        else if (remains->size == 0 && !out->is_vouched_for)
            note_gap(out, (log_position_t){file->number, 0}, 0);
        else
            copy_transactions(remains, file->number, unknown, &outputs, out);
    }
    if (finish_log(sound, base, snapshot, sound_log, err) < 0)
        return -1;
    return out->has_later ? finish_log(later, base, snapshot, later_log, err) : 0;
}
