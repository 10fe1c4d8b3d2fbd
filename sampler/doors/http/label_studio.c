#include "sampler/doors/http/label_studio.h"

#include "proto/message.h"
#include "sampler/doors/label_studio/callback.h"
#include "sampler/doors/label_studio/slices.h"

static const size_t max_body = (size_t)1 << 30;

/* The rest of the path is PROJECT/CALL. Caller frees. */
static char *project_of(const visit_t *visit)
{
    return g_strndup(visit->rest, strcspn(visit->rest, "/"));
}

static json_t *work(visit_t *visit, err_t *err)
{
    const ls_backend_call_t *call = visit->target;
    g_autofree char *project = project_of(visit);
    if (!visit->file)
        return call->answer(&visit->remote, project, visit->params, err);
    g_autoptr(GError) error = NULL;
    fflush(visit->file);
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(fileno(visit->file), FALSE, &error);
    if (!mapped) {
        err_set(err, ERR_SYSTEM, "cannot read the body: %s", error->message);
        return NULL;
    }
    span_t body = {g_mapped_file_get_contents(mapped), g_mapped_file_get_length(mapped)};
    return slices_answer(call, &visit->remote, project, body, err);
}

static bool is_large(const visit_t *visit)
{
    const char *length = http_header(visit->request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return length && g_ascii_strtoull(length, NULL, 10) > MESSAGE_MAX_HEAD;
}

static void start_work(visit_t *visit)
{
    const ls_backend_call_t *call = visit->target;
    g_autofree char *project = project_of(visit);
    if (g_str_equal(call->name, "setup"))
        callback_note_setup(project, visit->params, http_is_local(visit->request));
    visit_work(visit, work, visit_reply);
}

void label_studio_serve(visit_t *visit)
{
    const char *slash = strchr(visit->rest, '/');
    const ls_backend_call_t *call = visit->target = slash ? ls_backend_find(slash + 1) : NULL;
    g_autofree char *project = project_of(visit);
    if (!call || !g_utf8_validate(project, -1, NULL)) {
        err_set(&visit->err, ERR_NOT_FOUND,
                "give Label Studio the address /label-studio/PROJECT, below which there are "
                "health, setup, predict and webhook");
        visit_reply(visit);
    } else if (visit_need_admin(visit, project) < 0) {
        visit_reply(visit);
    } else if (visit_allows(visit, call->method)) {
        if (is_large(visit))
            visit_read_file(visit, max_body, start_work);
        else
            visit_read_json(visit, start_work);
    }
}
