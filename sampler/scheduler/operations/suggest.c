#include "sampler/scheduler/operations/suggest.h"

#include "cartography/blend/blend.h"
#include "cartography/geometry/similarity.h"
#include "sampler/formats/targets.h"
#include "sampler/scheduler/goals/answers.h"
#include "sampler/scheduler/training/wants.h"
#include "sampler/service/operations/suggest.h"
#include "sampler/store/classes.h"
#include "sampler/store/pages.h"

enum {
    MOST_EXAMPLES = 20,
    TEXT_CHARACTERS = 8000,
    EXAMPLE_CHARACTERS = 1000,
    PAGE_BYTES = 4 << 20,
    PATIENCE_SECONDS = 5,
};

static fitting_t *look_at_project(const errand_t *errand, bool may_wait, err_t *err)
{
    store_t *store = errand->workshop->store;
    json_auto_t *stored = store_ask(store, "options", errand->project, NULL, err);
    labels_t *labels = stored ? store_read_labels(store, errand->project, err) : NULL;
    return labels ? fitting_new(errand, json_object_get(stored, "current"), labels, may_wait, err)
                  : NULL;
}

/* The task, the guidelines, the descriptions and the classes: the project's, or else those that
 * other sources have suggested. */
static json_t *read_brief(const call_t *call, const fitting_t *fitting, err_t *err)
{
    json_auto_t *settings = pages_ask(call->store, "project_show", call->project, NULL, err);
    if (!settings)
        return NULL;
    json_decref(classes_arrange(settings));
    json_t *classes = json_object_get(settings, "classes");
    OWNED(strings) *listed = params_strings(settings, "classes");
    OWNED(strings) *known = labels_classes(listed);
    for (size_t c = 0; c < fitting->classes->n; c++)
        if (classes_find(known, strings_get(fitting->classes, c)) < 0)
            json_array_append_new(classes, json_string(strings_get(fitting->classes, c)));
    if (json_array_size(classes) < (task_type(fitting->task)->several ? 1 : 2)) {
        err_set(err, ERR_CONFLICT,
                "a language model needs classes to choose from: name them with `cartal project set "
                "%s --classes A,B`",
                call->project);
        return NULL;
    }
    return json_pack("{s:s, s:O, s:O*, s:O}", "task", task_name(fitting->task), "classes", classes,
                     "descriptions", json_object_get(settings, "descriptions"), "guidelines",
                     json_object_get(settings, "guidelines"));
}

/* The groups that neither people nor the source have answered, in a random order. Those that it has
 * failed on come last, from `*n_fresh` on. */
static GArray *list_open(const fitting_t *fitting, const char *name, size_t *n_fresh, err_t *err)
{
    OWNED(pool_census) *census = pool_census_of_view(fitting->view, err);
    if (!census)
        return NULL;
    const suggestions_t *all = fitting->suggestions;
    uint32_t source = 0;
    while (all && source < all->sources->n && !g_str_equal(strings_get(all->sources, source), name))
        source++;
    g_autofree uint32_t *groups = pool_census_shuffle(census);
    GArray *open = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) failed = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t i = 0; i < census->n_groups; i++) {
        if (answer_of(fitting->labels, groups[i]) ||
            (all && hints_from(all->hints, groups[i], source).n))
            continue;
        bool has_failed = all && hints_from(all->blanks, groups[i], source).n;
        g_array_append_val(has_failed ? failed : open, groups[i]);
    }
    *n_fresh = open->len;
    return g_array_append_vals(open, failed->data, failed->len);
}

/* Among the first groups, puts first those where the project's model is likeliest to be wrong. */
static int put_doubts_first(const fitting_t *fitting, uint32_t *groups, size_t n, err_t *err)
{
    OWNED(project_model) *model = project_model_of(fitting, TRAIN_HERE, err);
    if (!model || !labeler_can_decide(model->labeler))
        return model ? 0 : -1;
    OWNED(pool_sample) *sample =
        pool_sample_new(fitting->view, groups, MIN(n, BLEND_POOL_ROWS), err);
    g_autoptr(GArray) wants = g_array_new(FALSE, FALSE, sizeof(want_t));
    if (!sample || wants_add(wants, model, fitting->view, sample, WANT_DOUBTS, err) < 0)
        return -1;
    wants_sort(wants);
    for (size_t i = 0; i < wants->len; i++)
        groups[i] = g_array_index(wants, want_t, i).group;
    return 0;
}

typedef struct {
    size_t n_labeled, n_each;
    uint32_t *nearest; /* n_each places among the labels for each item */
} neighbors_t;

static void note_nearest(void *context, size_t item, const float *cosines)
{
    const neighbors_t *self = context;
    similarity_nearest(cosines, self->n_labeled, self->n_each, self->nearest + item * self->n_each);
}

static json_t *shortened(const char *text, long characters)
{
    if (g_utf8_strlen(text, 4 * (characters + 1)) <= characters)
        return json_string(text);
    return json_stringn(text, (size_t)(g_utf8_offset_to_pointer(text, characters) - text));
}

/* Returns about how many bytes it has added. */
static size_t add_item(json_t *items, const shard_t *rows, const neighbors_t *neighbors,
                       const strings_t *texts, const labels_t *labels)
{
    size_t i = json_array_size(items);
    json_t *text = shortened(strings_get(rows->texts, i), TEXT_CHARACTERS),
           *examples = json_array();
    bool is_cut = json_string_length(text) < strings_length(rows->texts, i);
    for (size_t k = 0; k < neighbors->n_each; k++) {
        uint32_t near = neighbors->nearest[i * neighbors->n_each + k];
        json_array_append_new(examples,
                              json_pack("{s:o, s:o}", "text",
                                        shortened(strings_get(texts, near), EXAMPLE_CHARACTERS),
                                        "label", label_to_json(strings_get(labels->labels, near))));
    }
    json_t *item = json_pack("{s:s, s:o, s:b, s:o}", "id", strings_get(rows->ids, i), "text", text,
                             "shortened", is_cut, "examples", examples);
    json_array_append_new(items, item);
    return json_dumpb(item, NULL, 0, JSON_COMPACT);
}

static json_t *describe_items(const call_t *call, const fitting_t *fitting, const uint32_t *groups,
                              size_t n, err_t *err)
{
    OWNED(pool_sample) *page = pool_sample_new(fitting->view, groups, n, err);
    OWNED(examples) *asked = page ? pool_sample_examples(page, fitting->view, err) : NULL;
    OWNED(examples) *labeled = asked ? fitting_labeled(fitting, err) : NULL;
    OWNED(shard) *rows =
        labeled ? store_read_rows(call->store, call->project, groups, page->n, false, err) : NULL;
    if (!rows)
        return NULL;
    size_t n_each = MIN((size_t)params_int(call->params, "examples"), labeled->rows->n);
    g_autofree uint32_t *nearest = g_new0(uint32_t, page->n * n_each + 1);
    neighbors_t neighbors = {.n_labeled = labeled->rows->n, .n_each = n_each, .nearest = nearest};
    if (n_each > 0) {
        OWNED(similarity) *similarity = similarity_new(labeled->rows);
        similarity_each(similarity, asked->rows, note_nearest, &neighbors);
    }
    json_t *items = json_array();
    for (size_t bytes = 0; json_array_size(items) < page->n && bytes < PAGE_BYTES;)
        bytes += add_item(items, rows, &neighbors, labeled->texts, fitting->labels);
    return items;
}

static json_t *choose_page(call_t *call, patience_t *patience, err_t *err)
{
    errand_t errand = errand_of(call);
    errand.patience = patience;
    json_auto_t *listing = suggest_open(call, err);
    OWNED(fitting) *fitting = listing ? look_at_project(&errand, patience != NULL, err) : NULL;
    json_auto_t *result = fitting ? read_brief(call, fitting, err) : NULL;
    size_t n_fresh = 0;
    g_autoptr(GArray) open =
        result ? list_open(fitting, params_string(call->params, "source"), &n_fresh, err) : NULL;
    uint32_t *groups = open ? (uint32_t *)(void *)open->data : NULL;
    if (!open || (n_fresh > 0 && put_doubts_first(fitting, groups, n_fresh, err) < 0))
        return NULL;
    size_t n = MIN(open->len, (size_t)params_int(call->params, "n"));
    json_t *items = n ? describe_items(call, fitting, groups, n, err) : json_array();
    if (!items)
        return NULL;
    json_object_set_new(result, "items", items);
    json_object_set_new(result, "remaining", json_integer(open->len));
    return json_incref(result);
}

/* N-grams stand in until the encoder has caught up. */
static json_t *suggest_next(call_t *call, err_t *err)
{
    patience_t patience = patience_of(PATIENCE_SECONDS);
    json_t *page = choose_page(call, &patience, err);
    return page || !patience.ran_out ? page : choose_page(call, NULL, err);
}

static const param_t next_params[] = {
    {"n", PARAM_INT, "N", "How many texts, at most", "100", .min = 1, .max = SUGGESTIONS_PER_CALL},
    {"examples", PARAM_INT, "N", "Labeled texts to give with each", "5", .max = MOST_EXAMPLES},
    {0},
};

static const param_t next_result[] = {
    {"task", PARAM_STRING, .help = "What a label is", .required = true},
    {"classes", PARAM_STRINGS, .help = "To choose from", .required = true},
    {"descriptions", PARAM_OBJECT, .help = "From the name of a class to what it means"},
    {"guidelines", PARAM_STRING, .help = "Instructions for annotators", .required = true},
    {"items", PARAM_ARRAY, .required = true,
     .help = "Of {id, text, shortened, examples}. The examples are the nearest texts that people "
             "have labeled, as {text, label}, nearest first"},
    {"remaining", PARAM_INT, .help = "Texts that neither people nor the source have answered",
     .required = true},
    {0},
};

static const operation_t suggest_next_operation = {
    .name = "suggest_next",
    .summary = "Give the texts about which to ask a language model next, and what its prompt needs",
    .params = {project_param, suggestion_source_param, next_params},
    .result = next_result,
    .read_only = true,
    .work = suggest_next,
};

const operation_t *const suggestion_operations[] = {&suggest_operation, &suggest_next_operation,
                                                    NULL};
