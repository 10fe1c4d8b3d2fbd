#include "sampler/doors/http/label_studio.h"

#include "sampler/doors/label_studio/backend.h"

/* The rest of the path is PROJECT/CALL. Caller frees. */
static char *project_of(const visit_t *visit)
{
    return g_strndup(visit->rest, strcspn(visit->rest, "/"));
}

static json_t *work(visit_t *visit, err_t *err)
{
    const ls_backend_call_t *call = visit->target;
    g_autofree char *project = project_of(visit);
    return call->answer(&visit->remote, project, visit->params, err);
}

static void start_work(visit_t *visit)
{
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
        visit_read_json(visit, start_work);
    }
}
