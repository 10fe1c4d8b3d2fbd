#include "sampler/local/vote_files.h"

#include "sampler/formats/targets.h"
#include "sampler/local/item_file.h"
#include "sampler/service/operations/agreement.h"

typedef struct {
    items_t *votes;     /* ids, labels and annotators */
    GHashTable *latest; /* "id, separator, annotator" to one past its last vote */
    size_t n_replaced;  /* by another label */
    size_t n_not_people;
} collection_t;

static char *key_of(const item_t *vote)
{
    return g_strjoin("\x1f", vote->id, vote->annotator, NULL);
}

/* `cartal votes` also lists labels that are nobody's own opinion. */
static bool is_own_opinion(const item_t *vote)
{
    json_auto_t *metadata =
        strstr(vote->metadata, "\"final\"") ? json_loads(vote->metadata, 0, NULL) : NULL;
    const char *source = json_string_value(json_object_get(metadata, "source"));
    return !source || !g_strv_contains((const char *[]){"import", "ruling", "model", NULL}, source);
}

static void add_file(collection_t *self, const char *path, const items_t *items)
{
    g_autofree char *file = g_filename_display_name(path);
    for (size_t i = 0; i < items->n; i++) {
        item_t vote = items_get(items, i);
        if (!is_own_opinion(&vote)) {
            self->n_not_people++;
            continue;
        }
        vote.annotator = *vote.annotator ? vote.annotator : file;
        vote.text = vote.metadata = NULL;
        char *key = key_of(&vote);
        size_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(self->latest, key));
        self->n_replaced +=
            known && !g_str_equal(strings_get(self->votes->labels, known - 1), vote.label);
        items_add(self->votes, &vote);
        g_hash_table_insert(self->latest, key, GSIZE_TO_POINTER(self->votes->n));
    }
}

static opinions_t *latest_opinions(const collection_t *self)
{
    OWNED(strings) *fields = strings_new();
    for (size_t i = 0; i < self->votes->n; i++) {
        item_t vote = items_get(self->votes, i);
        g_autofree char *key = key_of(&vote);
        if (GPOINTER_TO_SIZE(g_hash_table_lookup(self->latest, key)) != i + 1)
            continue;
        strings_add(fields, vote.id);
        strings_add(fields, vote.annotator);
        strings_add(fields, vote.label);
    }
    return opinions_new(fields);
}

static opinions_t *read_opinions(const char *const *paths, const json_t *options,
                                 const progress_t *progress, err_t *err)
{
    OWNED(items) *votes = items_new();
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    collection_t collection = {votes, latest};
    for (const char *const *path = paths; *path; path++) {
        OWNED(items) *items = item_file_read(*path, options, READ_LABELS, progress, err);
        if (!items)
            return NULL;
        add_file(&collection, *path, items);
    }
    if (collection.n_not_people)
        progress_note(progress, "imported and final labels are left out: %zu",
                      collection.n_not_people);
    if (collection.n_replaced)
        progress_note(progress, "labels that replace the same annotator's earlier one: %zu",
                      collection.n_replaced);
    return latest_opinions(&collection);
}

json_t *vote_files_agreement(const char *const *paths, const json_t *options,
                             const progress_t *progress, err_t *err)
{
    OWNED(opinions) *opinions = read_opinions(paths, options, progress, err);
    if (!opinions)
        return NULL;
    const char *given = params_string(options, "task");
    task_t task = given ? task_parse(given) : labels_task(opinions->values);
    for (size_t i = 0; i < opinions->values->n; i++)
        if (label_check(strings_get(opinions->values, i), task, err) < 0)
            return NULL;
    if (opinions->votes.n == opinions->votes.n_items) {
        err_set(err, ERR_INPUT,
                "no item has labels from two people. Give a file for each, a column \"annotator\", "
                "or --votes with a column for each; --id names the items");
        return NULL;
    }
    json_t *result =
        agreement_measure(opinions, task == TASK_REGRESS, json_object_get(options, "order"), err);
    json_object_set_new(result, "conflicts",
                        json_integer((json_int_t)votes_disputed(&opinions->votes)));
    return result;
}
