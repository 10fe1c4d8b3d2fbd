#include "sampler/scheduler/goals/completion.h"

#include "sampler/formats/json_figure.h"
#include "sampler/scheduler/goals/answers.h"
#include "sampler/scheduler/goals/guesses.h"
#include "sampler/scheduler/goals/splits.h"

enum {
    PATIENCE_SECONDS = 5 /* after which a page tells how far the encoder is */
};

/* What the pages of one export share. The notes keep it between them. */
typedef struct {
    size_t n_shards;
    labels_t *labels;
    project_model_t *model; /* NULL under a certificate, and so are the next three */
    space_t *space;
    json_t *options;
    understudy_t *understudy; /* or NULL */
    pool_census_t *census;
    splits_t *splits; /* or NULL */
} completion_t;

static void clear(void *data)
{
    completion_t *self = data;
    labels_destroy(&self->labels);
    understudy_destroy(&self->understudy);
    project_model_destroy(&self->model);
    space_destroy(&self->space);
    json_decref(self->options);
    pool_census_destroy(&self->census);
    splits_destroy(&self->splits);
}

static void completion_destroy(completion_t **self_p)
{
    if (*self_p)
        g_atomic_rc_box_release_full(g_steal_pointer(self_p), clear);
}

static int train(completion_t *self, const errand_t *errand, err_t *err)
{
    json_auto_t *stored = store_ask(errand->workshop->store, "options", errand->project, NULL, err);
    if (!stored)
        return -1;
    json_t *options = json_object_get(stored, "current");
    OWNED(fitting) *fitting =
        fitting_new(errand, options, g_steal_pointer(&self->labels), true, err);
    if (!fitting)
        return -1;
    const pool_view_t *view = fitting->view;
    self->n_shards = view->pool.n_shards;
    self->model = project_model_of(fitting, TRAIN_HERE, err);
    if (!self->model || understudy_new(self->model, view, &self->understudy, err) < 0)
        return -1;
    self->labels = g_steal_pointer(&fitting->labels);
    self->space = space_copy(view->space);
    self->options = json_incref(options);
    return 0;
}

static int plan_splits(completion_t *self, const errand_t *errand, const char *split, err_t *err)
{
    OWNED(store_reply) *drawn =
        store_wait(errand->workshop->store, &(store_call_t){"drawn", errand->project}, err);
    self->splits =
        drawn ? splits_new(split, self->census, self->labels, drawn->blobs->pdata[0], err) : NULL;
    return self->splits ? 0 : -1;
}

static completion_t *look_at_project(const errand_t *errand, pool_notes_t *notes,
                                     const pool_info_t *pool, bool is_certified, const char *split,
                                     err_t *err)
{
    OWNED(completion) *self = g_atomic_rc_box_new0(completion_t);
    self->n_shards = pool->n_shards;
    self->labels = store_read_labels(errand->workshop->store, errand->project, err);
    self->census = self->labels ? pool_census_of(errand, notes, pool->n_shards, err) : NULL;
    if (!self->census || (split && plan_splits(self, errand, split, err) < 0) ||
        (!is_certified && train(self, errand, err) < 0))
        return NULL;
    bool all_answered = self->labels->n + self->labels->n_skipped >= self->census->n_groups;
    if (self->model && !labeler_can_decide(self->model->labeler) && !all_answered) {
        err_set(err, ERR_CONFLICT,
                "there is no model to label the rest yet: it needs two different labels, "
                "suggestions, or the classes' names and an encoder");
        return NULL;
    }
    return g_steal_pointer(&self);
}

static completion_t *completion_of(const errand_t *errand, bool anew, int64_t certificate,
                                   const char *split, err_t *err)
{
    pool_info_t pool;
    if (store_read_pool(errand->workshop->store, errand->project, &pool, err) < 0)
        return NULL;
    OWNED(pool_notes) *notes = workshop_notes(errand->workshop, pool.uid);
    g_autofree char *key =
        g_strdup_printf("%" G_GINT64_FORMAT " %s", certificate, split ? split : "");
    completion_t *self = anew ? NULL : pool_notes_recall(notes, "completion", key);
    if (!self && (self = look_at_project(errand, notes, &pool, certificate > 0, split, err)))
        pool_notes_keep(notes, "completion", key, self, clear);
    return self;
}

static guesses_t *guess_now(const completion_t *self, const errand_t *errand, size_t shard,
                            const strings_t *texts, err_t *err)
{
    OWNED(pool_view) *view =
        pool_view_in_space(errand, self->n_shards, self->space, self->options, err);
    return view ? guesses_make(self->model, self->understudy, view, shard, texts, err) : NULL;
}

static void finish_items(const completion_t *self, completion_page_t *page, const items_t *stored,
                         uint32_t *groups, const guesses_t *guesses)
{
    for (size_t i = 0; i < stored->n; i++) {
        if (groups[i] == ROW_REMOVED)
            continue;
        item_t item = items_get(stored, i);
        const char *answer = *item.label ? item.label : answer_of(self->labels, groups[i]);
        finish_t *finish = &page->finishes[page->items->n];
        *finish =
            (finish_t){.confidence = answer ? 1 : guesses->confidence[i], .by_model = !answer};
        answer = answer ? answer : guesses_get(guesses, i);
        finish->out_of_scope = g_str_equal(answer, ANSWER_OUT_OF_SCOPE);
        item.label = finish->out_of_scope ? "" : answer;
        item.inherited = false;
        groups[page->items->n] = groups[i];
        items_add(page->items, &item);
    }
    if (!self->splits)
        return;
    g_autofree split_part_t *parts = g_new(split_part_t, stored->n + 1);
    bool by_class = task_type(task_parse(self->labels->task))->has_classes;
    splits_assign(self->splits, self->census, groups, page->items->labels, by_class, parts);
    for (size_t i = 0; i < page->items->n; i++)
        page->finishes[i].split = (uint8_t)parts[i];
}

static int fill_page(const completion_t *self, const errand_t *errand, size_t number,
                     const store_reply_t *frozen, completion_page_t *page, err_t *err)
{
    store_t *store = errand->workshop->store;
    OWNED(items) *stored = store_read_items(store, errand->project, number, err);
    OWNED(shard) *shard = stored ? store_read_groups(store, errand->project, number, err) : NULL;
    if (!shard)
        return -1;
    OWNED(guesses) *guesses = self->model ? guess_now(self, errand, number, stored->texts, err)
                                          : UNPACKED(guesses, frozen->blobs, 0, err);
    if (!guesses)
        return -1;
    if (guesses->n != stored->n || shard->n != stored->n)
        return err_set(err, ERR_CONFLICT, "the project was replaced during the export");
    g_autofree uint32_t *groups = g_new(uint32_t, stored->n + 1);
    for (size_t i = 0; i < stored->n; i++)
        groups[i] = shard->groups ? shard->groups[i] : (uint32_t)(number * SHARD_ROWS + i);
    page->finishes = g_new(finish_t, stored->n + 1);
    finish_items(self, page, stored, groups, guesses);
    return 0;
}

static json_t *describe(const completion_t *self, int64_t certificate)
{
    json_t *result = json_pack("{s:I, s:I}", "pages", (json_int_t)self->n_shards, "certificate",
                               (json_int_t)certificate);
    const labeler_t *labeler = self->model ? self->model->labeler : NULL;
    if (labeler && labeler->predictor && !task_type(labeler->task)->has_classes &&
        predictor_calibration(labeler->predictor)->tested)
        json_object_set_new(result, "error",
                            json_figure(predictor_calibration(labeler->predictor)->error));
    if (self->splits)
        json_object_update_new(result,
                               json_pack("{s:I, s:I}", "test", (json_int_t)self->splits->n_test,
                                         "test_wanted", (json_int_t)self->splits->n_test_wanted));
    return result;
}

static completion_page_t *make_page(const errand_t *errand, size_t number, const char *split,
                                    err_t *err)
{
    json_auto_t *args = json_pack("{s:I}", "shard", (json_int_t)number);
    OWNED(store_reply) *frozen =
        store_wait(errand->workshop->store, &(store_call_t){"frozen", errand->project, args}, err);
    int64_t certificate = frozen ? params_int(frozen->result, "certificate") : 0;
    OWNED(completion) *self =
        frozen ? completion_of(errand, number == 0, certificate, split, err) : NULL;
    if (!self)
        return NULL;
    OWNED(completion_page) *page = g_new(completion_page_t, 1);
    *page = (completion_page_t){.result = describe(self, certificate), .items = items_new()};
    if (number < self->n_shards && fill_page(self, errand, number, frozen, page, err) < 0)
        return NULL;
    if (number + 1 < self->n_shards)
        json_object_set_new(page->result, "cursor", json_integer((json_int_t)number + 1));
    return g_steal_pointer(&page);
}

completion_page_t *completion_page_new(const errand_t *errand, size_t number, const char *split,
                                       err_t *err)
{
    patience_t patience = patience_of(PATIENCE_SECONDS);
    errand_t brief = *errand;
    brief.patience = &patience;
    completion_page_t *page = make_page(&brief, number, split, err);
    pool_info_t pool;
    if (page || !patience.ran_out ||
        store_read_pool(errand->workshop->store, errand->project, &pool, err) < 0)
        return page;
    size_t embedded = number ? number : (size_t)(patience.done * (double)pool.n_shards);
    page = g_new(completion_page_t, 1);
    *page = (completion_page_t){.result = json_pack("{s:I, s:i, s:I, s:I}", "pages",
                                                    (json_int_t)pool.n_shards, "certificate", 0,
                                                    "embedded", (json_int_t)embedded, "cursor",
                                                    (json_int_t)number),
                                .items = items_new()};
    return page;
}

void completion_page_destroy(completion_page_t **self_p)
{
    g_autofree completion_page_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    json_decref(self->result);
    items_destroy(&self->items);
    g_free(self->finishes);
}
