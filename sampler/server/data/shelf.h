/* The files of the rotating backups: HOME/backups/PROJECT/TIME-POSITION-MARK.cartal, each as
 * `cartal backup` writes it. The names are all that is known of them, so any may be deleted by
 * hand. Any thread may use this. */
#pragma once

#include "sampler/server/data/manifest.h"

typedef struct {
    char *project, *path;
    int64_t time;            /* seconds since 1970 */
    log_position_t position; /* up to which it holds the log's changes at least */
    uint32_t mark;           /* changes whenever the project does */
    uint64_t size;
} backup_file_t;

void backup_file_free(void *file);

/* Of backup_file_t, the newest first. */
GPtrArray *shelf_list(const char *home);

/* Where a project's next backup is written until it is whole. Caller frees. */
char *shelf_draft_path(const char *home, const char *project);
/* Where it goes then. Caller frees. */
char *shelf_path(const char *home, const backup_file_t *file);
void shelf_remove_drafts(const char *home);

/* Removes all of a project's backups for good. Its draft goes too, so a backup that was begun
 * before this can never be shelved. */
int shelf_forget(const char *home, const char *project, err_t *err);
