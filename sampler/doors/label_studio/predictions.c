#include "sampler/doors/label_studio/predictions.h"

#include "sampler/doors/label_studio/callback.h"
#include "sampler/doors/label_studio/mirror.h"

#include <math.h>

#define ROUND_PREFIX "round-"
#define USUAL_TITLE "cartal"

enum {
    TEXTS_PER_CALL = 500
};

typedef struct {
    const ls_config_t *config;
    const char *title; /* NULL where it is not known */
    bool cleared;      /* the tasks' earlier predictions of ours alone were deleted */
} scoring_t;

json_t *predictions_version(const json_t *status_or_scores)
{
    return json_sprintf(ROUND_PREFIX "%" G_GINT64_FORMAT, params_int(status_or_scores, "round"));
}

/* A task's earlier predictions. */
typedef struct {
    size_t n, n_ours;
    size_t n_shown; /* with a score, under the title */
    double shown_sum;
} earlier_t;

static earlier_t earlier_of(const json_t *task, const char *title)
{
    const json_t *predictions = json_object_get(task, "predictions");
    earlier_t earlier = {.n = json_array_size(predictions)};
    for (size_t i = 0; i < earlier.n; i++) {
        const json_t *each = json_array_get(predictions, i),
                     *score = json_object_get(each, "score");
        const char *version = params_string(each, "model_version") ?: "";
        bool titled = g_str_equal(version, title);
        earlier.n_ours += titled || g_str_has_prefix(version, ROUND_PREFIX);
        earlier.n_shown += titled && json_is_number(score);
        earlier.shown_sum += titled ? json_number_value(score) : 0;
    }
    return earlier;
}

static bool is_clearable(const earlier_t *earlier)
{
    return earlier->n_shown && earlier->n_ours == earlier->n;
}

/* Not for a single task: Label Studio asks for that one while it holds the task's lock. */
static bool clear_earlier(ls_api_t *api, int64_t ls_project, const json_t *tasks, const char *title)
{
    json_auto_t *ids = json_array();
    for (size_t i = 0; i < json_array_size(tasks); i++) {
        earlier_t earlier = earlier_of(json_array_get(tasks, i), title);
        if (is_clearable(&earlier))
            json_array_append(ids, json_object_get(json_array_get(tasks, i), "id"));
    }
    if (json_array_size(tasks) < 2 || !json_array_size(ids))
        return false;
    g_autofree char *path = g_strdup_printf(
        "/api/dm/actions?id=delete_tasks_predictions&project=%" G_GINT64_FORMAT, ls_project);
    json_auto_t *done = ls_api_call(
        api, path, json_pack("{s:{s:b, s:O}}", "selectedItems", "all", false, "included", ids),
        &(err_t){0});
    return done != NULL;
}

/* Label Studio serves the lowest score first, and shows it as a number from 0 to 1. Beside earlier
 * ones, the score is the one that makes their mean that number. */
static json_t *describe(const scoring_t *self, const json_t *task, const json_t *scores, size_t i)
{
    const json_t *item = json_array_get(json_object_get(scores, "predictions"), i);
    double score = 0.5 - atan(params_real(item, "score")) / G_PI;
    earlier_t earlier = self->title ? earlier_of(task, self->title) : (earlier_t){0};
    double making_up = (double)(earlier.n_shown + 1) * score - earlier.shown_sum;
    if (!(self->cleared && is_clearable(&earlier)) && isfinite(making_up))
        score = making_up;
    return json_pack("{s:o, s:f, s:o}", "model_version",
                     self->title ? json_string(self->title) : predictions_version(scores), "score",
                     score, "result",
                     ls_config_result(self->config, json_object_get(item, "label")));
}

static json_t *score_page(const remote_t *remote, const char *project, const ls_config_t *config,
                          const json_t *tasks, size_t start, err_t *err)
{
    json_t *texts = json_array();
    /* Results match tasks by position, so a task without a text gets one too. */
    for (size_t i = start; i < MIN(start + TEXTS_PER_CALL, json_array_size(tasks)); i++)
        json_array_append_new(
            texts, ls_config_text(config, json_object_get(json_array_get(tasks, i), "data"))
                       ?: json_string(""));
    return remote_call(remote, "predict",
                       json_pack("{s:s, s:o}", "project", project, "texts", texts), err);
}

/* These tasks bring their annotations, which no webhook does for imported ones. */
static void take_annotations(const remote_t *remote, const char *project, int64_t ls_project,
                             const json_t *body)
{
    json_auto_t *annotated = json_array();
    json_t *task;
    size_t i;
    json_array_foreach (json_object_get(body, "tasks"), i, task)
        if (json_array_size(json_object_get(task, "annotations")))
            json_array_append(annotated, task);
    err_t err = {0};
    json_auto_t *described =
        callback_project(project, ls_project, params_string(body, "label_config"));
    OWNED(mirror) *mirror = described && json_array_size(annotated)
                                ? mirror_new(remote, project, described, &err)
                                : NULL;
    if (mirror && mirror_tasks(mirror, annotated, false, &err) < 0)
        g_message("project %s: annotations from Label Studio were not taken: %s", project,
                  err.message);
}

static bool shows_usual_title(const json_t *tasks)
{
    for (size_t i = 0; i < json_array_size(tasks); i++)
        if (earlier_of(json_array_get(tasks, i), USUAL_TITLE).n_shown)
            return true;
    return false;
}

json_t *predictions_answer(const remote_t *remote, const char *project, const json_t *body,
                           err_t *err)
{
    OWNED(ls_config) *config = ls_config_parse(params_string(body, "label_config"), err);
    if (!config)
        return NULL;
    const json_t *tasks = json_object_get(body, "tasks");
    json_auto_t *pages = json_array();
    for (size_t start = 0; start < json_array_size(tasks); start += TEXTS_PER_CALL)
        if (json_array_append_new(pages, score_page(remote, project, config, tasks, start, err)) <
            0)
            return NULL;

    int64_t ls_project = g_ascii_strtoll(params_string(body, "project") ?: "", NULL, 10);
    OWNED(ls_api) *api = callback_api(project, ls_project);
    g_autofree char *title = callback_title(project, ls_project, api);
    scoring_t scoring = {.config = config,
                         .title = title                      ? title
                                  : shows_usual_title(tasks) ? USUAL_TITLE
                                                             : NULL};
    scoring.cleared = api && scoring.title && clear_earlier(api, ls_project, tasks, scoring.title);
    take_annotations(remote, project, ls_project, body);
    json_t *results = json_array();
    for (size_t i = 0; i < json_array_size(tasks); i++)
        json_array_append_new(results, describe(&scoring, json_array_get(tasks, i),
                                                json_array_get(pages, i / TEXTS_PER_CALL),
                                                i % TEXTS_PER_CALL));
    return json_pack("{s:o}", "results", results);
}
