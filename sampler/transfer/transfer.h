/* Moves files into and out of projects, in pieces, for every door. Nothing here prints. */
#pragma once

#include "cartography/base/progress.h"
#include "sampler/formats/npy.h"
#include "sampler/formats/read/reader.h"
#include "sampler/formats/write/writer.h"
#include "sampler/service/remote.h"

typedef struct {
    const remote_t *remote;
    const char *project;
    strings_t *notes;           /* gets what the user should be told */
    const progress_t *progress; /* may be NULL */
} transfer_t;

typedef struct {
    const char *const *paths; /* NULL-terminated */
    read_options_t read;
    const npy_t *vectors; /* a row for each item of the files, or NULL */
    const char *task;     /* of a new project, or NULL */
    bool dry_run;
} import_options_t;

/* All of the files or none. Returns the summary: added, unchanged, conflicting, skipped, ...
 * A dry run gives `files`: how each would be read, with a `preview` of its first items. */
json_t *transfer_import(const transfer_t *self, const import_options_t *options, err_t *err);

/* Sends a file of ids and labels. A row that names its annotator keeps that name, and the others
 * get `annotator`, which may be NULL. A `final` label overrules all other votes. Returns the
 * counts. */
json_t *transfer_labels(const transfer_t *self, const char *path, const read_options_t *options,
                        const char *annotator, bool final, err_t *err);

enum {
    EXPORT_LATEST_ROUND = -1
};

typedef struct {
    const char *format; /* one of WRITER_FORMATS, or NULL */
    int64_t round;      /* only this round's batch, or EXPORT_LATEST_ROUND; 0 for all items */
    json_t *filters;    /* parameters of the operation `export`, or NULL. Borrowed. */
    bool labeled;       /* only the items that have a label */
    bool complete;      /* the model labels what people have not. The next three need it. */
    const char *split;  /* "TRAIN,DEV,TEST", or NULL */
    FILE *datasheet;    /* or NULL */
    bool as_markdown;   /* the datasheet; otherwise it is HTML */
} export_options_t;

/* `out` may be NULL for a datasheet alone. */
int transfer_export(const transfer_t *self, const export_options_t *options, FILE *out, err_t *err);

/* Both return the project's name and size. A restore's project may be NULL, for the backup's. */
json_t *transfer_backup(const transfer_t *self, FILE *out, err_t *err);
json_t *transfer_restore(const transfer_t *self, const char *path, err_t *err);
json_t *transfer_restore_stream(const transfer_t *self, FILE *in, const char *name, err_t *err);

/* For the files that implement those. */
void transfer_add_notes(const transfer_t *self, const strings_t *notes);
/* The items on one page of an export that pass its filters. `result` may be NULL. */
items_t *transfer_fetch_page(const transfer_t *self, const export_options_t *options,
                             json_int_t cursor, bool labeled, json_t **result, err_t *err);
/* The project's status; NULL where there is none yet, or the caller may not see it. */
json_t *transfer_status(const transfer_t *self);
/* Notes what new labels have brought since that status: conflicts, and classes that differ from
 * another only in letter case. */
void transfer_note_changes(const transfer_t *self, const json_t *before);
/* Frees an upload's keys now, and not in an hour, unless `cause` (or NULL) says that the service
 * is out of reach. */
void transfer_discard(const transfer_t *self, const char *upload, const err_t *cause);
