/* The cheap filters come first, and each reads only what the earlier ones have left. */
#include "sampler/editing/sieve.h"

#include "cartography/base/parallel.h"
#include "proto/message.h"
#include "proto/params.h"
#include "sampler/editing/lists.h"
#include "sampler/editing/search.h"
#include "sampler/formats/label.h"
#include "sampler/formats/read/where.h"
#include "sampler/scheduler/goals/answers.h"
#include "sampler/scheduler/training/fitting.h"
#include "sampler/service/operations/item_frame.h"
#include "sampler/store/direct.h"
#include "sampler/store/labels.h"
#include "sampler/store/pages.h"
#include "sampler/store/rounds.h"

enum {
    IDS_PER_CALL = 128,
    GROUPS_PER_CALL = 1024,
    FEW_ROWS = 200, /* that are quicker to read one by one than with their shard */
    MOST_AHEAD = 16,
};

const param_t filter_params[] = {
    {"search", PARAM_STRING, "TEXT", "Only texts with all these words, or this \"quoted phrase\""},
    {"where", PARAM_STRINGS, "KEY=VALUE", "Only items with this metadata; may be repeated",
     .max = 10000},
    {"label", PARAM_STRINGS, "CLASS", "Only items labeled with this class; may be repeated",
     .max = 4096},
    {"predicted", PARAM_STRINGS, "CLASS",
     "Only items to which the model gives this class; may be repeated", .max = 4096},
    {"by", PARAM_STRING, "ANNOTATOR", "Only texts on which this annotator has a vote"},
    {"state", PARAM_STRING, "STATE", "Only items that are",
     .choices = "labeled|unlabeled|skipped|disputed|tied|removed"},
    {0},
};

struct sieve {
    errand_t errand;
    const json_t *params;
    pool_info_t pool;
    char *location; /* of its shards */
    bool with_removed, only_removed;
    search_t *search;
    where_t *where;
    json_t *labels, *predicted; /* those filters' classes, by their names of today */
    json_t *of_votes;           /* match_groups's arguments, or NULL */
    GHashTable *rows;           /* of the ids, or NULL for any */
    GHashTable *ids;     /* in its place where removed items count, which the index does not know */
    GHashTable *touched; /* groups outside these cannot pass; or NULL */
    fitting_t *fitting;
    project_model_t *model;
    understudy_t *understudy; /* or NULL */
};

static bool is_state(const sieve_t *self, const char *state)
{
    return g_strcmp0(params_string(self->params, "state"), state) == 0;
}

static bool has_list(const sieve_t *self, const char *name)
{
    return json_array_size(json_object_get(self->params, name)) > 0;
}

static bool needs_label(const sieve_t *self)
{
    return has_list(self, "label") || is_state(self, "labeled");
}

uint32_t *sieve_find_ids(const errand_t *errand, json_t *ids, err_t *err)
{
    json_auto_t *args = json_pack("{s:O}", "ids", ids);
    OWNED(store_reply) *reply =
        pages_wait(errand->workshop->store, &(store_call_t){"rows_of_ids", errand->project, args},
                   &(paging_t){.list = "ids", .window = IDS_PER_CALL}, err);
    if (!reply)
        return NULL;
    uint32_t *rows = g_new0(uint32_t, json_array_size(ids) + 1);
    for (size_t page = 0, n = 0; page < reply->blobs->len; page++)
        for (unpack_t in = frames_unpack(reply->blobs, page); in.left > 0;)
            rows[n++] = unpack_u32(&in);
    return rows;
}

static int read_ids(sieve_t *self, json_t *ids, err_t *err)
{
    if (self->with_removed) {
        self->ids = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = 0; i < json_array_size(ids); i++)
            g_hash_table_add(self->ids, (char *)json_string_value(json_array_get(ids, i)));
        return 0;
    }
    g_autofree uint32_t *rows = sieve_find_ids(&self->errand, ids, err);
    self->rows = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; rows && i < json_array_size(ids); i++)
        g_hash_table_add(self->rows, GUINT_TO_POINTER(rows[i]));
    return rows ? 0 : -1;
}

static int read_touched(sieve_t *self, err_t *err)
{
    OWNED(store_reply) *reply = store_wait(
        self->errand.workshop->store, &(store_call_t){"touched_groups", self->errand.project}, err);
    if (!reply || params_flag(reply->result, "are_many"))
        return reply ? 0 : -1;
    self->touched = g_hash_table_new(NULL, NULL);
    size_t size;
    const char *fields = g_bytes_get_data(reply->blobs->pdata[0], &size);
    for (size_t at = 0; at < size; at += strlen(fields + at) + 1)
        g_hash_table_add(self->touched, GSIZE_TO_POINTER(g_ascii_strtoull(fields + at, NULL, 10)));
    return 0;
}

/* The one that `export --complete` labels with. */
static int open_model(sieve_t *self, err_t *err)
{
    const errand_t *errand = &self->errand;
    store_t *store = errand->workshop->store;
    json_auto_t *stored = store_ask(store, "options", errand->project, NULL, err);
    labels_t *labels = stored ? store_read_labels(store, errand->project, err) : NULL;
    if (labels)
        self->fitting = fitting_new(errand, json_object_get(stored, "current"), labels, true, err);
    if (!self->fitting || !(self->model = project_model_of(self->fitting, TRAIN_HERE, err)))
        return -1;
    if (!task_type(self->fitting->task)->has_classes)
        return err_set(err, ERR_USAGE, "--predicted takes classes, and this project has scores");
    if (!labeler_can_decide(self->model->labeler))
        return err_set(err, ERR_CONFLICT,
                       "there is no model to predict with yet: it needs two different labels, "
                       "suggestions, or the classes' names and an encoder");
    return understudy_new(self->model, self->fitting->view, &self->understudy, err);
}

/* A mistyped class must not look like one without items. */
static json_t *find_classes(const sieve_t *self, const char *filter, err_t *err)
{
    const json_t *given = json_object_get(self->params, filter);
    json_auto_t *names = json_array();
    for (size_t i = 0; i < json_array_size(given); i++) {
        const char *name = json_string_value(json_array_get(given, i));
        json_auto_t *result =
            pages_ask(self->errand.workshop->store, "find_class", self->errand.project,
                      json_pack("{s:s, s:b}", "name", name, "follows", true), err);
        if (result && !params_string(result, "found"))
            err_set(err, ERR_NOT_FOUND, "project '%s' has no class '%.200s'", self->errand.project,
                    name);
        if (json_array_append(names, json_object_get(result, "found")) < 0)
            return NULL;
    }
    return json_incref(names);
}

sieve_t *sieve_new(const errand_t *errand, const json_t *params, bool with_removed, err_t *err)
{
    OWNED(sieve) *self = g_new(sieve_t, 1);
    *self = (sieve_t){.errand = *errand, .params = params};
    self->only_removed = is_state(self, "removed");
    const char *words = params_string(params, "search"), *by = params_string(params, "by");
    if ((words && !(self->search = search_new(words, err))) ||
        (has_list(self, "where") &&
         !(self->where = where_new(json_object_get(params, "where"), err))) ||
        store_read_pool(errand->workshop->store, errand->project, &self->pool, err) < 0 ||
        !(self->location = direct_locate(errand->workshop->store, errand->project, err)))
        return NULL;
    self->with_removed = self->only_removed || (with_removed && self->pool.n_removed > 0);
    if (by || is_state(self, "skipped") || is_state(self, "disputed") || is_state(self, "tied"))
        self->of_votes =
            json_pack("{s:s*, s:s*}", "by", by, "state", params_string(params, "state"));
    json_t *ids = json_object_get(params, "ids");
    if ((ids && read_ids(self, ids, err) < 0) ||
        ((self->of_votes || needs_label(self)) && read_touched(self, err) < 0) ||
        (has_list(self, "predicted") && open_model(self, err) < 0) ||
        !(self->labels = find_classes(self, "label", err)) ||
        !(self->predicted = find_classes(self, "predicted", err)))
        return NULL;
    return g_steal_pointer(&self);
}

void sieve_destroy(sieve_t **self_p)
{
    g_autofree sieve_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->location);
    search_destroy(&self->search);
    where_destroy(&self->where);
    json_decref(self->of_votes);
    json_decref(self->labels);
    json_decref(self->predicted);
    g_clear_pointer(&self->rows, g_hash_table_unref);
    g_clear_pointer(&self->ids, g_hash_table_unref);
    g_clear_pointer(&self->touched, g_hash_table_unref);
    understudy_destroy(&self->understudy);
    project_model_destroy(&self->model);
    fitting_destroy(&self->fitting);
}

const pool_info_t *sieve_pool(const sieve_t *self)
{
    return &self->pool;
}

void sieve_page_destroy(sieve_page_t **self_p)
{
    g_autofree sieve_page_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    items_destroy(&self->items);
    guesses_destroy(&self->guesses);
}

json_t *item_json(const item_t *item)
{
    return json_pack("{s:s, s:s, s:o, s:b, s:o}", "id", item->id, "text", item->text, "label",
                     label_to_json(item->label), "inherited", item->inherited, "metadata",
                     item_metadata_json(item->metadata));
}

/* Keeps entry k as the next of those that pass. */
static void keep(sieve_page_t *page, size_t *n_kept, size_t k)
{
    page->rows[*n_kept] = page->rows[k];
    page->groups[(*n_kept)++] = page->groups[k];
}

static void list_rows(const sieve_t *self, const shard_t *shard, sieve_page_t *page)
{
    for (size_t i = 0; i < MIN(shard->n, SHARD_ROWS); i++) {
        uint32_t row = (uint32_t)(page->shard * SHARD_ROWS + i);
        uint32_t group = shard_group(shard, page->shard, i);
        if ((group == ROW_REMOVED ? !self->with_removed : self->only_removed) ||
            (self->rows && !g_hash_table_contains(self->rows, GUINT_TO_POINTER(row))) ||
            (self->touched && !g_hash_table_contains(self->touched, GUINT_TO_POINTER(group))))
            continue;
        page->rows[page->n] = row;
        page->groups[page->n++] = group;
    }
}

static bool reads_texts(const sieve_t *self)
{
    return self->search || self->where || self->with_removed;
}

static void filter_contents(const sieve_t *self, const shard_t *shard, sieve_page_t *page)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    size_t n = 0;
    for (size_t k = 0; k < page->n; k++) {
        size_t i = page->rows[k] % SHARD_ROWS;
        if (strings_length(shard->ids, i) > 0 && /* or it is erased */
            (!self->ids || g_hash_table_contains(self->ids, strings_get(shard->ids, i))) &&
            (!self->search || search_matches(self->search, strings_get(shard->texts, i),
                                             strings_length(shard->texts, i), scratch)) &&
            (!self->where || where_matches(self->where, strings_get(shard->metadata, i))))
            keep(page, &n, k);
    }
    page->n = n;
}

static int filter_votes(const sieve_t *self, sieve_page_t *page, err_t *err)
{
    size_t n = 0;
    for (size_t k = 0; k < page->n;) {
        g_autoptr(GPtrArray) blobs = frames_new();
        g_ptr_array_add(blobs,
                        g_bytes_new(page->groups + k, 4 * MIN(page->n - k, GROUPS_PER_CALL)));
        store_call_t call = {"match_groups", self->errand.project, self->of_votes, blobs};
        OWNED(store_reply) *reply = store_wait(self->errand.workshop->store, &call, err);
        if (!reply)
            return -1;
        size_t size;
        const uint8_t *matches = g_bytes_get_data(reply->blobs->pdata[0], &size);
        for (size_t i = 0; i < size; i++, k++)
            if (matches[i])
                keep(page, &n, k);
    }
    page->n = n;
    return 0;
}

static bool has_any(const char *label, const json_t *classes)
{
    for (size_t c = 0; c < json_array_size(classes); c++)
        if (answer_has(label, json_string_value(json_array_get(classes, c))))
            return true;
    return false;
}

static int filter_predictions(const sieve_t *self, const shard_t *shard, sieve_page_t *page,
                              err_t *err)
{
    page->guesses = guesses_make(self->model, self->understudy, self->fitting->view, page->shard,
                                 shard->texts, err);
    size_t n = 0;
    for (size_t k = 0; page->guesses && k < page->n; k++)
        if (has_any(guesses_get(page->guesses, page->rows[k] % SHARD_ROWS), self->predicted))
            keep(page, &n, k);
    page->n = n;
    return page->guesses ? 0 : -1;
}

static shard_t *rows_of(const shard_t *shard, const sieve_page_t *page)
{
    uint32_t places[SHARD_ROWS];
    for (size_t k = 0; k < page->n; k++)
        places[k] = page->rows[k] % SHARD_ROWS;
    shard_t *some = g_new(shard_t, 1);
    *some = (shard_t){.n = page->n,
                      .ids = strings_select(shard->ids, places, page->n),
                      .texts = strings_select(shard->texts, places, page->n),
                      .metadata = strings_select(shard->metadata, places, page->n)};
    return some;
}

static bool passes(const sieve_t *self, const char *label)
{
    if (has_list(self, "label") && !has_any(label, self->labels))
        return false;
    return !is_state(self, *label ? "unlabeled" : "labeled");
}

/* `shard` may lack its texts. */
static int add_items(const sieve_t *self, const shard_t *shard, sieve_page_t *page, err_t *err)
{
    store_t *store = self->errand.workshop->store;
    const char *project = self->errand.project;
    OWNED(shard) *some = shard->texts
                             ? rows_of(shard, page)
                             : store_read_rows(store, project, page->rows, page->n, false, err);
    OWNED(items) *all = items_new();
    if (!some || store_label_rows(store, project, some, page->rows, page->groups, all, err) < 0)
        return -1;
    page->items = items_new();
    page->n = 0;
    for (size_t k = 0; k < all->n; k++) {
        item_t item = items_get(all, k);
        if (passes(self, item.label)) {
            items_add(page->items, &item);
            keep(page, &page->n, k);
        }
    }
    return 0;
}

static int need_texts(const sieve_t *self, shard_t **shard, size_t number, err_t *err)
{
    if ((*shard)->texts)
        return 0;
    size_t n = (*shard)->n;
    shard_destroy(shard);
    *shard = direct_read_shard(self->errand.workshop->store, self->location, number, err);
    if (*shard && (*shard)->n != n)
        return err_set(err, ERR_CONFLICT, "the project was replaced while it was being read");
    return *shard ? 0 : -1;
}

sieve_page_t *sieve_read(const sieve_t *self, size_t number, bool with_items, err_t *err)
{
    OWNED(sieve_page) *page = g_new0(sieve_page_t, 1);
    page->shard = number;
    OWNED(shard) *shard =
        store_read_groups(self->errand.workshop->store, self->errand.project, number, err);
    if (!shard)
        return NULL;
    list_rows(self, shard, page);
    if (page->n > 0 && reads_texts(self)) {
        if (need_texts(self, &shard, number, err) < 0)
            return NULL;
        filter_contents(self, shard, page);
    }
    if ((self->of_votes && filter_votes(self, page, err) < 0) ||
        (page->n > 0 && self->model &&
         (need_texts(self, &shard, number, err) < 0 ||
          filter_predictions(self, shard, page, err) < 0)))
        return NULL;
    if ((with_items || needs_label(self) || is_state(self, "unlabeled")) &&
        ((page->n > FEW_ROWS && need_texts(self, &shard, number, err) < 0) ||
         add_items(self, shard, page, err) < 0))
        return NULL;
    return g_steal_pointer(&page);
}

typedef struct {
    const sieve_t *sieve;
    bool with_items;
    size_t first;
    sieve_page_t *pages[MOST_AHEAD];
    err_t failures[MOST_AHEAD];
} window_t;

static void read_page(void *window, size_t i, unsigned lane G_GNUC_UNUSED)
{
    window_t *self = window;
    self->pages[i] = sieve_read(self->sieve, self->first + i, self->with_items, &self->failures[i]);
}

/* The window grows, so that a first page which is found early costs little. */
int sieve_walk(const sieve_t *self, size_t first, bool with_items, sieve_visit_fn *visit,
               void *context, err_t *err)
{
    g_autofree window_t *window = g_new(window_t, 1);
    *window = (window_t){.sieve = self, .with_items = with_items, .first = first};
    int status = 1;
    for (size_t width = 1; status > 0 && window->first < self->pool.n_shards;) {
        size_t n = MIN(width, self->pool.n_shards - window->first);
        parallel_for(n, read_page, window);
        for (size_t i = 0; i < n; i++) {
            OWNED(sieve_page) *page = window->pages[i];
            if (status > 0 && !page) {
                *err = window->failures[i];
                status = -1;
            } else if (status > 0 && page->n > 0) {
                status = visit(context, page, err);
            }
        }
        window->first += n;
        width = self->model ? 1 : MIN(2 * width, MOST_AHEAD);
    }
    return MIN(status, 0);
}
