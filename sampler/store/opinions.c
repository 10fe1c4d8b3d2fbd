#include "sampler/store/opinions.h"

#include "proto/params.h"
#include "sampler/store/pages.h"

enum {
    ESTIMATES_PER_CALL = 100
};

strings_t *store_read_fields(store_t *store, const char *function, const char *project, err_t *err)
{
    OWNED(strings) *fields = strings_new();
    int64_t cursor = 0;
    do {
        json_auto_t *args = json_pack("{s:I}", "cursor", (json_int_t)cursor);
        OWNED(store_reply) *page = store_wait(store, &(store_call_t){function, project, args}, err);
        if (!page)
            return NULL;
        size_t size;
        const char *bytes = g_bytes_get_data(page->blobs->pdata[0], &size);
        for (size_t at = 0; at < size; at += strlen(bytes + at) + 1)
            strings_add(fields, bytes + at);
        cursor = params_int(page->result, "cursor");
    } while (cursor);
    return g_steal_pointer(&fields);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The distinct strings in one of the three columns, sorted, and each row's number among them. */
static strings_t *number_column(const strings_t *fields, size_t column, uint32_t *numbers)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = column; i < fields->n; i += 3)
        g_hash_table_add(known, (char *)strings_get(fields, i));
    guint n;
    g_autofree void **names = g_hash_table_get_keys_as_array(known, &n);
    qsort(names, n, sizeof *names, compare_names);
    for (guint i = 0; i < n; i++)
        g_hash_table_insert(known, names[i], GUINT_TO_POINTER(i));
    for (size_t i = column; i < fields->n; i += 3)
        numbers[i] = GPOINTER_TO_UINT(g_hash_table_lookup(known, strings_get(fields, i)));
    return strings_of((const char *const *)names);
}

static int compare_votes(const void *left, const void *right)
{
    const vote_t *a = left, *b = right;
    if (a->item != b->item)
        return a->item > b->item ? 1 : -1;
    if (a->annotator != b->annotator)
        return a->annotator > b->annotator ? 1 : -1;
    return (a->value > b->value) - (a->value < b->value);
}

/* Keeps one vote of each annotator on each item, and returns how many those are. */
static size_t drop_repeats(vote_t *votes, size_t n)
{
    size_t kept = 0;
    for (size_t i = 0; i < n; i++)
        if (kept == 0 || votes[i].item != votes[kept - 1].item ||
            votes[i].annotator != votes[kept - 1].annotator)
            votes[kept++] = votes[i];
    return kept;
}

opinions_t *opinions_new(const strings_t *fields)
{
    size_t n = fields->n / 3;
    g_autofree uint32_t *numbers = g_new0(uint32_t, fields->n + 1);
    opinions_t *self = g_new(opinions_t, 1);
    self->items = number_column(fields, 0, numbers);
    self->annotators = number_column(fields, 1, numbers);
    self->values = number_column(fields, 2, numbers);
    /* In an order of their own, so that sums do not depend on the order of a Redis hash. */
    vote_t *votes = g_new(vote_t, n + 1);
    for (size_t i = 0; i < n; i++)
        votes[i] = (vote_t){numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]};
    qsort(votes, n, sizeof *votes, compare_votes);
    n = drop_repeats(votes, n);
    self->votes = (votes_t){votes, n, self->items->n, self->annotators->n, self->values->n};
    return self;
}

opinions_t *store_read_opinions(store_t *store, const char *project, err_t *err)
{
    OWNED(strings) *fields = store_read_fields(store, "opinions", project, err);
    return fields ? opinions_new(fields) : NULL;
}

void opinions_destroy(opinions_t **self_p)
{
    opinions_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free((vote_t *)self->votes.votes);
    strings_destroy(&self->items);
    strings_destroy(&self->annotators);
    strings_destroy(&self->values);
    g_free(self);
}

static bool is_disputed(const vote_t *votes, size_t n)
{
    for (size_t v = 1; v < n; v++)
        if (votes[v].value != votes[0].value)
            return true;
    return false;
}

static int store_estimates(store_t *store, const char *project, int64_t events, err_t *err)
{
    OWNED(opinions) *opinions = store_read_opinions(store, project, err);
    if (!opinions)
        return -1;
    const votes_t *votes = &opinions->votes;
    OWNED(dawid_skene) *fit = dawid_skene_fit(votes);
    json_t *estimates = json_array();
    for (size_t first = 0, end; first < votes->n; first = end) {
        end = votes_item_end(votes, first);
        uint32_t item = votes->votes[first].item, value = fit->values[item];
        const char *label = value == DAWID_SKENE_TIE ? "" : strings_get(opinions->values, value);
        json_int_t group = g_ascii_strtoll(strings_get(opinions->items, item), NULL, 10);
        if (is_disputed(votes->votes + first, end - first))
            json_array_append_new(estimates, json_pack("[I, s]", group, label));
    }
    json_auto_t *args =
        json_pack("{s:o, s:I}", "estimates", estimates, "events", (json_int_t)events);
    OWNED(store_reply) *stored =
        pages_wait(store, &(store_call_t){"estimate", project, args},
                   &(paging_t){.list = "estimates", .window = ESTIMATES_PER_CALL}, err);
    json_auto_t *done = stored ? store_ask(store, "estimates_done", project,
                                           json_pack("{s:I}", "events", (json_int_t)events), err)
                               : NULL;
    return done ? 0 : -1;
}

json_t *store_update_consensus(store_t *store, const char *project, err_t *err)
{
    json_auto_t *status = store_ask(store, "estimate_status", project, NULL, err);
    if (params_flag(status, "lacks_skip_index"))
        json_decref(store_ask(store, "index_skips", project, NULL, &(err_t){0}));
    if (!params_flag(status, "stale"))
        return json_incref(status);
    if (store_estimates(store, project, params_int(status, "events"), err) < 0)
        return NULL;
    return store_ask(store, "estimate_status", project, NULL, err);
}
