/* The steps of a backup and a restore. transfer/backup.c drives them. */
#include "sampler/service/operations/lists.h"
#include "sampler/store/pages.h"
#include "sampler/store/record.h"

static const param_t start_result[] = {
    {"names", PARAM_STRINGS, .help = "What to ask backup_read for", .required = true},
    {"project", PARAM_STRING, .help = "Its name", .required = true},
    {"items", PARAM_INT, .help = "The project's ids", .required = true},
    {"labeled", PARAM_INT, .help = "Those with a label", .required = true},
    {0},
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static json_t *sorted_once(const json_t *names)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(names); i++)
        g_ptr_array_add(all, (char *)json_string_value(json_array_get(names, i)));
    g_ptr_array_sort(all, compare_names);
    json_t *sorted = json_array();
    for (size_t i = 0; i < all->len; i++)
        if (i == 0 || strcmp(all->pdata[i], all->pdata[i - 1]) != 0)
            json_array_append_new(sorted, json_string(all->pdata[i]));
    return sorted;
}

static json_t *start_backup(call_t *call, err_t *err)
{
    store_call_t start = {"backup_start", call->project, call->params, NULL, call->key};
    OWNED(store_reply) *started = store_wait(call->store, &start, err);
    if (!started)
        return NULL;
    json_t *args =
        json_pack("{s:s, s:s}", "upload", params_string(call->params, "upload"), "cursor", "0");
    json_auto_t *listed = pages_ask(call->store, "snapshot_names", call->project, args, err);
    if (!listed)
        return NULL;
    json_t *result = g_steal_pointer(&started->result);
    const char *record = params_string(result, "record");
    g_ptr_array_add(call->output, g_bytes_new(record, strlen(record)));
    json_object_del(result, "record");
    json_object_set_new(result, "names", sorted_once(json_object_get(listed, "names")));
    return result;
}

static const operation_t backup_start = {
    .name = "backup_start",
    .summary = "Take a snapshot of a project, and give its record as a frame",
    .params = {project_param, upload_param},
    .result = start_result,
    .binary = true,
    .work = start_backup,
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

static int check_record(const GPtrArray *frames, err_t *err)
{
    if (frames->len != 1)
        return err_set(err, ERR_INPUT, "the project's record must come as the one frame");
    return record_check(frames->pdata[0], err);
}

static void start_commit(call_t *call)
{
    err_t err;
    if (check_record(call->frames, &err) < 0)
        call_fail(call, &err);
    else
        call_forward(call, "restore_commit");
}

static const operation_t restore_commit = {
    .name = "restore_commit",
    .summary = "Make a project of the staged pieces and of its record, given as a frame",
    .params = {project_param, upload_param, pieces_param},
    .result = project_size_result,
    .binary = true,
    .start = start_commit,
};

const operation_t *const backup_operations[] = {
    &backup_start, &backup_read, &restore_put, &restore_commit, NULL,
};
