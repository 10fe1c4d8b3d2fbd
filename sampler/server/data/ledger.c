#include "sampler/server/data/ledger.h"

#include "sampler/server/data/checksums.h"

#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    log_file_t file;
    checksums_t *record;
    uint64_t seen; /* its size at the last look */
} entry_t;

struct ledger {
    char *home, *manifest_path, *folder;
    GArray *entries;      /* in the manifest's order */
    struct stat manifest; /* as it was when the entries were made from it */
};

static entry_t *entry_at(const ledger_t *self, unsigned i)
{
    return &g_array_index(self->entries, entry_t, i);
}

static void clear_entry(void *entry)
{
    checksums_destroy(&((entry_t *)entry)->record);
}

static GArray *entries_new(void)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(entry_t));
    g_array_set_clear_func(entries, clear_entry);
    return entries;
}

ledger_t *ledger_new(const char *home)
{
    ledger_t *self = g_new0(ledger_t, 1);
    self->home = g_strdup(home);
    self->manifest_path = g_build_filename(home, LOG_FOLDER, LOG_MANIFEST, NULL);
    self->folder = g_build_filename(home, LEDGER_FOLDER, NULL);
    self->entries = entries_new();
    return self;
}

void ledger_destroy(ledger_t **self_p)
{
    g_autofree ledger_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_array_unref(self->entries);
    g_free(self->home);
    g_free(self->manifest_path);
    g_free(self->folder);
}

void ledger_reset(ledger_t *self)
{
    g_array_set_size(self->entries, 0);
    self->manifest = (struct stat){0};
}

static checksums_t *open_record(const ledger_t *self, const log_file_t *file, uint64_t covered)
{
    g_autofree char *record = g_build_filename(self->folder, file->name, NULL);
    g_autofree char *path = g_build_filename(self->home, LOG_FOLDER, file->name, NULL);
    mkdir(self->folder, 0700);
    return checksums_open(record, path, covered);
}

void ledger_resume(ledger_t *self, const log_file_t *file, uint64_t covered)
{
    /* The record of a file that has none yet must wait until the replaced ones are dropped. */
    if (covered == 0)
        return;
    entry_t entry = {.file = *file, .record = open_record(self, file, covered)};
    g_array_append_val(self->entries, entry);
}

static entry_t *find(const ledger_t *self, const log_file_t *file)
{
    for (unsigned i = 0; i < self->entries->len; i++)
        if (g_str_equal(entry_at(self, i)->file.name, file->name))
            return entry_at(self, i);
    return NULL;
}

/* Only what a rewrite has replaced: the record of any other file is evidence that it is missing. */
static void drop_replaced_records(const ledger_t *self, const GArray *listed)
{
    g_autoptr(GArray) recorded = log_files_in(self->folder);
    for (unsigned i = 0; i < recorded->len && listed->len > 1; i++) {
        const log_file_t *file = &g_array_index(recorded, log_file_t, i);
        g_autofree char *path = g_build_filename(self->folder, file->name, NULL);
        if (file->number < g_array_index(listed, log_file_t, file->is_base ? 0 : 1).number)
            unlink(path);
    }
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* Redis replaces the manifest when a rewrite of its log begins, and when it ends. */
static void follow_manifest(ledger_t *self)
{
    struct stat status;
    if (stat(self->manifest_path, &status) < 0 || is_same_file(&status, &self->manifest))
        return;
    g_autoptr(GArray) files = manifest_read(self->home, &(err_t){0});
    if (!files)
        return;
    drop_replaced_records(self, files);
    GArray *entries = entries_new();
    bool complete = true;
    for (unsigned i = 0; i < files->len; i++) {
        entry_t entry = {.file = g_array_index(files, log_file_t, i)};
        entry_t *known = find(self, &entry.file);
        entry.record = known && known->record ? g_steal_pointer(&known->record)
                                              : open_record(self, &entry.file, 0);
        complete &= entry.record != NULL;
        g_array_append_val(entries, entry);
    }
    g_array_unref(self->entries);
    self->entries = entries;
    self->manifest = complete ? status : (struct stat){0};
}

void ledger_look(void *ledger)
{
    ledger_t *self = ledger;
    follow_manifest(self);
    for (unsigned i = 0; i < self->entries->len; i++)
        if (entry_at(self, i)->record && !entry_at(self, i)->file.is_base)
            entry_at(self, i)->seen = checksums_file_size(entry_at(self, i)->record);
}

void ledger_confirm(void *ledger)
{
    const ledger_t *self = ledger;
    for (unsigned i = 0; i < self->entries->len; i++)
        if (entry_at(self, i)->record)
            checksums_extend(entry_at(self, i)->record, entry_at(self, i)->seen);
}

void ledger_catch_up(ledger_t *self, uint64_t budget)
{
    follow_manifest(self);
    bool has_base = self->entries->len > 0 && entry_at(self, 0)->file.is_base;
    checksums_t *base = has_base ? entry_at(self, 0)->record : NULL;
    if (base)
        checksums_extend(base, MIN(checksums_file_size(base), checksums_covered(base) + budget));
}

void ledger_seal(ledger_t *self)
{
    ledger_catch_up(self, G_MAXINT64);
    ledger_look(self);
    ledger_confirm(self);
}

log_position_t ledger_position(const ledger_t *self)
{
    const entry_t *last = self->entries->len > 1 ? entry_at(self, self->entries->len - 1) : NULL;
    if (!last || !last->record)
        return (log_position_t){0};
    return (log_position_t){last->file.number, checksums_covered(last->record)};
}
