#include "sampler/doors/http/files.h"

#include "sampler/editing/lists.h"
#include "sampler/formats/file.h"
#include "sampler/scheduler/operations/lists.h"
#include "sampler/service/operations/lists.h"
#include "sampler/transfer/transfer.h"

static const size_t max_upload = (size_t)2 << 30;

static GBytes *map_upload(visit_t *visit, err_t *err)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(fileno(visit->file), FALSE, &error);
    if (!mapped) {
        err_set(err, ERR_SYSTEM, "cannot read the upload: %s", error->message);
        return NULL;
    }
    return g_mapped_file_get_bytes(mapped);
}

static transfer_t start_transfer(visit_t *visit, strings_t *notes)
{
    return (transfer_t){&visit->remote, params_string(visit->params, "project"), notes};
}

static json_t *with_notes(json_t *result, const strings_t *notes)
{
    json_t *list = json_array();
    for (size_t i = 0; i < notes->n; i++)
        json_array_append_new(list, json_string(strings_get(notes, i)));
    json_object_set_new(result, "notes", list);
    return result;
}

static json_t *import_items(visit_t *visit, err_t *err)
{
    g_autoptr(GBytes) content = map_upload(visit, err);
    if (!content)
        return NULL;
    OWNED(strings) *notes = strings_new();
    transfer_t transfer = start_transfer(visit, notes);
    import_options_t options = {
        .paths = (const char *[]){params_string(visit->params, "name"), NULL},
        .read = read_options(visit->params, READ_ITEMS),
        .task = params_string(visit->params, "task"),
    };
    options.read.content = content;
    return with_notes(transfer_import(&transfer, &options, err), notes);
}

static json_t *import_labels(visit_t *visit, err_t *err)
{
    g_autoptr(GBytes) content = map_upload(visit, err);
    if (!content)
        return NULL;
    OWNED(strings) *notes = strings_new();
    transfer_t transfer = start_transfer(visit, notes);
    read_options_t options = read_options(visit->params, READ_LABELS);
    options.content = content;
    json_t *result = transfer_labels(&transfer, params_string(visit->params, "name"), &options,
                                     params_string(visit->params, "annotator"),
                                     params_flag(visit->params, "final"), err);
    return with_notes(result, notes);
}

static json_t *export_items(visit_t *visit, err_t *err)
{
    OWNED(strings) *notes = strings_new();
    transfer_t transfer = start_transfer(visit, notes);
    const char *datasheet = params_string(visit->params, "datasheet");
    json_auto_t *filters = params_pick(filter_params, visit->params);
    export_options_t options = {
        .filters = filters,
        .format = params_string(visit->params, "format"),
        .round = params_int(visit->params, "round"),
        .labeled = params_flag(visit->params, "labeled"),
        .complete = params_flag(visit->params, "complete"),
        .split = params_string(visit->params, "split"),
        .datasheet = datasheet ? visit->file : NULL,
        .as_markdown = g_strcmp0(datasheet, "md") == 0,
    };
    if (transfer_export(&transfer, &options, datasheet ? NULL : visit->file, err) < 0)
        return NULL;
    return with_notes(json_object(), notes);
}

static json_t *back_up(visit_t *visit, err_t *err)
{
    OWNED(strings) *notes = strings_new();
    transfer_t transfer = start_transfer(visit, notes);
    return with_notes(transfer_backup(&transfer, visit->file, err), notes);
}

static json_t *restore(visit_t *visit, err_t *err)
{
    OWNED(strings) *notes = strings_new();
    transfer_t transfer = start_transfer(visit, notes);
    const char *name = params_string(visit->params, "name");
    if (fseek(visit->file, 0, SEEK_SET) < 0) {
        file_error(err, "read", name);
        return NULL;
    }
    return with_notes(transfer_restore_stream(&transfer, visit->file, name, err), notes);
}

static const param_t name_param[] = {
    {"name", PARAM_STRING, .help = "The file's name, for messages and as a hint of its format",
     .fallback = "upload"},
    {0},
};

static const param_t import_params[] = {
    {"task", PARAM_STRING, .help = "What a new project's labels are", .choices = TASK_CHOICES},
    {0},
};

static const param_t label_params[] = {
    {"annotator", PARAM_STRING, .help = "Who gave the labels of rows that name nobody",
     .fallback = "upload"},
    {"final", PARAM_FLAG, .help = "Overrule all other votes"},
    {0},
};

static const param_t export_params[] = {
    {"format", PARAM_STRING, .help = "The format", .fallback = "jsonl", .choices = WRITER_FORMATS},
    {"round", PARAM_INT, .help = "Only this round's batch", .min = 1, .max = G_MAXINT32},
    {"labeled", PARAM_FLAG, .help = "Only the items that have a label"},
    {"complete", PARAM_FLAG, .help = "Have the model label what people have not"},
    {"datasheet", PARAM_STRING, .help = "The finished set's datasheet, in place of its items",
     .choices = "html|md"},
    {0},
};

const file_route_t file_routes[] = {
    {{"import",
      "Add the items in a file to a project, creating it if need be",
      {project_param, name_param, import_params, read_params}},
     import_items,
     "import"},
    {{"labels",
      "Add the labels in a file of ids and labels",
      {project_param, name_param, label_params, read_params}},
     import_labels,
     "label"},
    {{"export",
      "Download a project's items and labels",
      {project_param, export_params, split_param, filter_params},
      .read_only = true},
     export_items},
    {{"backup",
      "Download all of a project, to restore it later",
      {project_param},
      .read_only = true},
     back_up},
    {{"restore", "Create a project from a backup", {project_param, name_param}},
     restore,
     "restore_commit"},
    {{0}},
};

static void send_download(visit_t *visit)
{
    if (!visit->result) {
        visit_reply(visit);
        return;
    }
    const char *format = params_string(visit->params, "format");
    g_autofree char *name =
        g_uri_escape_string(params_string(visit->params, "project"), NULL, FALSE);
    const char *datasheet = params_string(visit->params, "datasheet");
    g_autofree char *extension = datasheet ? g_strconcat("-datasheet.", datasheet, NULL)
                                 : format  ? writer_extension(format)
                                           : g_strdup(".cartal");
    g_autofree char *disposition =
        g_strconcat("attachment; filename*=UTF-8''", name, extension, NULL);
    g_autofree char *notes = json_dumps(json_object_get(visit->result, "notes"), JSON_ENSURE_ASCII);
    http_add_header(visit->request, MHD_HTTP_HEADER_CONTENT_DISPOSITION, disposition);
    http_add_header(visit->request, "Cartal-Notes", notes);
    http_reply_file(visit->request,
                    datasheet ? "application/octet-stream"
                    : format  ? writer_media_type(format)
                              : "application/gzip",
                    visit->file);
}

static void transfer_file(visit_t *visit)
{
    const file_route_t *route = visit->target;
    if (!visit->file && visit_open_file(visit) < 0)
        visit_reply(visit);
    else
        visit_work(visit, route->work, route->about.read_only ? send_download : visit_reply);
}

/* All of it comes before the body, so that a wrong call costs no upload. */
static int check_request(visit_t *visit, const file_route_t *route)
{
    const char *type = http_header(visit->request, MHD_HTTP_HEADER_CONTENT_TYPE);
    if (type && g_str_has_prefix(type, "multipart/"))
        return err_set(&visit->err, ERR_USAGE,
                       "send the file itself as the body, as `curl -T FILE` does, not a form");
    visit->params = json_pack("{s:s*}", "project", visit->caller.project);
    if (http_query(visit->request, route->about.params, visit->params, &visit->err) < 0 ||
        visit_need_admin(visit, params_string(visit->params, "project")) < 0)
        return -1;
    return params_check(route->about.params, visit->params, &visit->err);
}

void files_serve(visit_t *visit)
{
    const file_route_t *route = file_routes;
    while (route->about.name && !g_str_equal(route->about.name, visit->rest))
        route++;
    if (!route->about.name) {
        err_set(&visit->err, ERR_NOT_FOUND, "there is no %s", http_path(visit->request));
        visit_reply(visit);
        return;
    }
    visit->target = route;
    if (!visit_allows(visit, route->about.read_only ? "GET" : "POST, PUT"))
        return;
    if (check_request(visit, route) < 0)
        visit_reply(visit);
    else if (route->about.read_only)
        transfer_file(visit);
    else
        visit_read_file(visit, max_upload, transfer_file);
}
