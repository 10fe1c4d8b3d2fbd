#include "sampler/http/label_studio.h"

#include "sampler/label_studio/backend.h"

/* Returns the project, which the caller frees, and sets *answer. NULL for a wrong path. */
static char *parse_path(const char *rest, ls_backend_fn **answer)
{
    const char *slash = strchr(rest, '/');
    *answer = slash ? ls_backend_find(slash + 1) : NULL;
    bool valid = *answer && g_utf8_validate(rest, -1, NULL);
    return valid ? g_strndup(rest, (size_t)(slash - rest)) : NULL;
}

static json_t *work(visit_t *visit, err_t *err)
{
    ls_backend_fn *answer;
    g_autofree char *project = parse_path(visit->rest, &answer);
    return answer(&visit->remote, project, visit->params, err);
}

static void start_work(visit_t *visit)
{
    visit_work(visit, work, visit_reply);
}

void label_studio_serve(visit_t *visit)
{
    ls_backend_fn *answer;
    g_autofree char *project = parse_path(visit->rest, &answer);
    if (!project) {
        err_set(&visit->err, ERR_NOT_FOUND,
                "give Label Studio the address /label-studio/PROJECT, below which there are "
                "health, setup, predict and webhook");
        visit_reply(visit);
    } else if (visit_need_admin(visit, project) < 0) {
        visit_reply(visit);
    } else if (visit_allows(visit, g_str_has_suffix(visit->rest, "/health") ? "GET" : "POST")) {
        visit_read_json(visit, start_work);
    }
}
