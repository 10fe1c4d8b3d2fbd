/* The steps of a backup and a restore. transfer_backup.c drives them. */
#include "sampler/service/operations/lists.h"

static const param_t start_result[] = {
    {"names", PARAM_STRINGS, .help = "What to ask backup_read for", .required = true},
    {"project", PARAM_STRING, .help = "Its name", .required = true},
    {"items", PARAM_INT, .help = "The project's ids", .required = true},
    {"labeled", PARAM_INT, .help = "Those with a label", .required = true},
    {0},
};

static const operation_t backup_start = {
    .name = "backup_start",
    .summary = "Take a snapshot of a project, and give its record as a frame",
    .params = {project_param, upload_param},
    .result = start_result,
    .binary = true,
    .function = "backup_start",
};

static const param_t read_params[] = {
    {"name", PARAM_STRING, "NAME", "One of the snapshot's names", .required = true},
    {"cursor", PARAM_STRING, "TEXT", "Where to go on, from the piece before", "0"},
    {0},
};

static const operation_t backup_read = {
    .name = "backup_read",
    .summary = "Give a piece of a snapshot as a frame",
    .params = {project_param, upload_param, read_params},
    .result = (const param_t[]){{"cursor", PARAM_STRING, .help = CURSOR_HELP}, {0}},
    .binary = true,
    .function = "backup_read",
};

static const operation_t restore_put = {
    .name = "restore_put",
    .summary = "Stage a piece of a backup, given as a frame",
    .params = {project_param, upload_param},
    .result = (const param_t[]){{0}},
    .binary = true,
    .function = "restore_put",
};

static const param_t pieces_param[] = {
    {"pieces", PARAM_INT, "N", "How many pieces were staged", .required = true},
    {0},
};

static const operation_t restore_commit = {
    .name = "restore_commit",
    .summary = "Make a project of the staged pieces and of its record, given as a frame",
    .params = {project_param, upload_param, pieces_param},
    .result = project_size_result,
    .binary = true,
    .function = "restore_commit",
};

const operation_t *const backup_operations[] = {
    &backup_start, &backup_read, &restore_put, &restore_commit, NULL,
};
