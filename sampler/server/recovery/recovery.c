#include "sampler/server/recovery/recovery.h"

#include "proto/params.h"
#include "sampler/console/home.h"
#include "sampler/formats/file.h"
#include "sampler/server/data/ledger.h"
#include "sampler/server/data/shelf.h"
#include "sampler/server/recovery/account.h"
#include "sampler/server/recovery/helper_stack.h"
#include "sampler/server/recovery/replay.h"
#include "sampler/server/stack/redis_process.h"
#include "sampler/transfer/transfer.h"

#include <ftw.h>

enum {
    MAX_UNKNOWN_COMMANDS = 20
};

static void delete_project(const recovery_t *self, const char *project)
{
    json_decref(remote_call(self->target, "project_delete", json_pack("{s:s}", "project", project),
                            &(err_t){0}));
}

/* Tried under another name first, so that a damaged backup does not cost what the log has. */
static int restore(const recovery_t *self, const backup_file_t *file, bool replaces, err_t *err)
{
    g_autofree char *trial = g_uuid_string_random();
    transfer_t transfer = {.remote = self->target, .project = trial, .notes = self->notes};
    if (replaces) {
        json_auto_t *tried = transfer_restore(&transfer, file->path, err);
        if (!tried)
            return -1;
        delete_project(self, trial);
        delete_project(self, file->project);
    }
    transfer.project = file->project;
    json_auto_t *restored = transfer_restore(&transfer, file->path, err);
    return restored ? 0 : -1;
}

static int use_backups(const recovery_t *self, err_t *err)
{
    json_auto_t *logged = recovery_projects(self->target, err);
    if (!logged)
        return -1;
    g_autoptr(GPtrArray) files = shelf_list(self->home);
    for (unsigned i = 0; i < files->len; i++) {
        const backup_file_t *file = files->pdata[i];
        bool replaces = json_object_get(logged, file->project);
        if (json_object_get(self->sources, file->project) ||
            (replaces && !log_position_is_after(file->position, self->salvage.first_gap)))
            continue;
        err_t failure;
        g_autofree char *time = recovery_time(file->time);
        if (restore(self, file, replaces, &failure) == 0)
            json_object_set_new(self->sources, file->project, json_sprintf("backup of %s", time));
        else
            recovery_note(self, "a backup is of no use: %s", failure.message);
    }
    return 0;
}

static int copy_project(const recovery_t *self, const char *project, err_t *err)
{
    FILE *file = file_temporary(err);
    if (!file)
        return -1;
    transfer_t from = {.remote = self->later, .project = project, .notes = self->notes};
    transfer_t to = {.remote = self->target, .project = project, .notes = self->notes};
    json_auto_t *saved = transfer_backup(&from, file, err);
    rewind(file);
    json_auto_t *restored = saved ? transfer_restore_stream(&to, file, project, err) : NULL;
    fclose(file);
    return restored ? 0 : -1;
}

static int replay(const recovery_t *self, const char *project, err_t *err)
{
    replay_t counts;
    int status = replay_project(self->later, self->target, project, &counts, err);
    if (counts.n_replayed + counts.n_failed > 0)
        recovery_note(
            self,
            "%s: %zu events from after the damage were made again, with today's time; %zu could "
            "not be",
            project, counts.n_replayed, counts.n_failed);
    return status;
}

/* One that was made after the only gap has lost nothing, unless its first import began before. */
static int add_project(const recovery_t *self, const char *project, const json_t *row, err_t *err)
{
    if (self->salvage.n_gaps == 1 && replay_can_read_items(self->later, project) &&
        copy_project(self, project, err) == 0)
        return 0;
    json_t *params =
        json_pack("{s:s, s:O}", "project", project, "task", json_object_get(row, "task"));
    json_auto_t *created = remote_call(self->target, "project_create", params, err);
    if (created)
        return replay(self, project, err);
    /* As for a scaling task, which no replay can make. */
    if (self->salvage.n_gaps > 1)
        recovery_note(self, "the counts of %s may include changes that are lost", project);
    return copy_project(self, project, err);
}

static void bring_up_to_date(const recovery_t *self, const char *project, const json_t *ours,
                             const json_t *theirs)
{
    bool is_same = json_equal(json_object_get(ours, "created"), json_object_get(theirs, "created"));
    err_t err;
    if (ours && !is_same)
        delete_project(self, project);
    if ((is_same ? replay(self, project, &err) : add_project(self, project, theirs, &err)) < 0)
        recovery_note(self, "not all of %s after the damage could be read: %s", project,
                      err.message);
}

static int revoke_again(const recovery_t *self, err_t *err)
{
    json_auto_t *theirs = recovery_index(self->later, "token_list", "tokens", "id", err);
    json_auto_t *ours =
        theirs ? recovery_index(self->target, "token_list", "tokens", "id", err) : NULL;
    const char *id;
    json_t *token;
    json_object_foreach (ours, id, token)
        if (!json_object_get(theirs, id))
            json_decref(
                remote_call(self->target, "token_revoke", json_pack("{s:s}", "id", id), err));
    return ours ? 0 : -1;
}

static int use_later_log(recovery_t *self, const char *folder, const json_t *logged, err_t *err)
{
    OWNED(helper_stack) *stack = helper_stack_start(folder, err);
    self->later = stack ? helper_stack_remote(stack) : NULL;
    json_auto_t *theirs = stack ? recovery_projects(self->later, err) : NULL;
    json_auto_t *ours = theirs ? recovery_projects(self->target, err) : NULL;
    if (!ours)
        return -1;
    const char *project;
    json_t *row;
    json_object_foreach ((json_t *)logged, project, row)
        if (!json_object_get(theirs, project) && !json_object_get(self->sources, project))
            delete_project(self, project);
    json_object_foreach (theirs, project, row)
        bring_up_to_date(self, project, json_object_get(ours, project), row);
    return revoke_again(self, err);
}

/* Where there is no record, only Redis notices a flipped letter in a command's name. */
static helper_stack_t *salvage_and_load(recovery_t *self, const char *target, const char *later,
                                        err_t *err)
{
    OWNED(strings) *unknown = strings_new();
    while (salvage_log(self->home, target, later, unknown, &self->salvage, err) == 0) {
        helper_stack_t *stack = helper_stack_start(target, err);
        g_autofree char *words = stack ? NULL : redis_last_words(target);
        if (!words || !g_str_has_prefix(words, "Unknown command '") ||
            unknown->n == MAX_UNKNOWN_COMMANDS)
            return stack;
        g_auto(GStrv) parts = g_strsplit(words, "'", 3);
        strings_add(unknown, parts[1]);
    }
    return NULL;
}

static json_t *rebuild(recovery_t *self, const char *target, const char *later, err_t *err)
{
    OWNED(helper_stack) *stack = salvage_and_load(self, target, later, err);
    recovery_note_damage(self);
    self->target = stack ? helper_stack_remote(stack) : NULL;
    json_auto_t *logged = stack ? recovery_projects(self->target, err) : NULL;
    if (!logged || (self->salvage.n_gaps > 0 && use_backups(self, err) < 0))
        return NULL;
    if (self->salvage.has_later && use_later_log(self, later, logged, err) < 0)
        recovery_note(self, "what follows the damage is missing too: %s", err->message);
    return recovery_describe(self, err);
}

static int check_folders(const char *home, const char *target, err_t *err)
{
    static const char *const parts[] = {"redis", LEDGER_FOLDER, "backups"};
    bool is_home = false;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *path = g_build_filename(home, parts[i], NULL);
        is_home |= g_file_test(path, G_FILE_TEST_IS_DIR);
    }
    if (!is_home)
        return err_set(err, ERR_NOT_FOUND, "%s holds no data of a local stack", home);
    if (home_server(home) != 0)
        return err_set(err, ERR_CONFLICT, "a stack runs in %s: stop it with `cartal down` first",
                       home);
    g_autoptr(GDir) folder = g_dir_open(target, 0, NULL);
    if (folder ? g_dir_read_name(folder) != NULL : g_file_test(target, G_FILE_TEST_EXISTS))
        return err_set(err, ERR_CONFLICT, "%s is in the way: name a new or empty folder", target);
    return g_mkdir_with_parents(target, 0700) < 0 ? file_error(err, "make", target) : 0;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

json_t *recover_home(const char *home, const char *target, strings_t *notes, err_t *err)
{
    if (check_folders(home, target, err) < 0)
        return NULL;
    g_autofree char *later = g_build_filename(target, "after-the-damage", NULL);
    json_auto_t *sources = json_object();
    recovery_t self = {.home = home, .sources = sources, .notes = notes};
    json_t *projects = rebuild(&self, target, later, err);
    nftw(later, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return projects;
}
