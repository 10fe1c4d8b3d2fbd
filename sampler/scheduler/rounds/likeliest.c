#include "sampler/scheduler/rounds/likeliest.h"

#include "cartography/geometry/similarity.h"

enum {
    MOST_PICKS = 250,
    MOST_CLASSES = 3,
};

static const float LEAST_SHARE = 0.2f; /* of the first class's chance */

/* n x the classes. Caller frees. */
static float *chances_of(const picking_t *picking, const project_model_t *model,
                         const examples_t *examples, const uint32_t *groups)
{
    if (model) {
        OWNED(decisions) *decisions = project_model_decide(model, examples, groups);
        return g_steal_pointer(&decisions->chances);
    }
    const linear_t *linear = picking->fit->model;
    float *chances = g_new(float, examples->rows->n * linear->width + 1);
    linear_apply(linear, examples->rows, chances);
    for (float *row = chances; row < chances + examples->rows->n * linear->width;
         row += linear->width)
        task_type(picking->fitting->task)->activate(row, linear->width, row);
    return chances;
}

static json_t *name_likeliest(const float *chances, const strings_t *classes)
{
    uint32_t best[MOST_CLASSES];
    size_t n = similarity_nearest(chances, classes->n, MOST_CLASSES, best);
    json_auto_t *names = json_array();
    for (size_t k = 0; k < n && (k == 0 || chances[best[k]] >= LEAST_SHARE * chances[best[0]]); k++)
        json_array_append_new(names, json_string(strings_get(classes, best[k])));
    g_autofree char *text = json_dumps(names, JSON_COMPACT);
    return json_string(text);
}

json_t *likeliest_list(const picking_t *picking, const project_model_t *model, GBytes *groups,
                       err_t *err)
{
    const fitting_t *fitting = picking->fitting;
    const strings_t *classes = fitting->classes;
    const linear_t *own = picking->fit->model;
    size_t n = MIN(picking->ranking->n, MOST_PICKS);
    bool can_tell = model ? labeler_can_decide(model->labeler) : own && own->width == classes->n;
    if (!can_tell || n == 0 || classes->n == 0)
        return json_array();
    OWNED(pool_sample) *head =
        pool_sample_new(fitting->view, g_bytes_get_data(groups, NULL), n, err);
    OWNED(examples) *examples = head ? pool_sample_examples(head, fitting->view, err) : NULL;
    if (!examples)
        return NULL;
    g_autofree float *chances = chances_of(picking, model, examples, head->groups);
    json_t *list = json_array();
    for (size_t i = 0; i < head->n; i++) {
        json_array_append_new(list, json_integer(head->groups[i]));
        json_array_append_new(list, name_likeliest(chances + i * classes->n, classes));
    }
    return list;
}
