#include "sampler/local/vote_files.h"

#include "sampler/formats/targets.h"
#include "sampler/local/item_file.h"
#include "sampler/service/operations/agreement.h"

/* `cartal votes` also lists labels that are nobody's own opinion. */
static bool is_own_opinion(const item_t *vote)
{
    json_auto_t *metadata =
        strstr(vote->metadata, "\"final\"") ? json_loads(vote->metadata, 0, NULL) : NULL;
    const char *source = json_string_value(json_object_get(metadata, "source"));
    return !source || !g_strv_contains((const char *[]){"import", "ruling", "model", NULL}, source);
}

/* A table with nothing but a column for each annotator has an item in each row. */
static items_t *read_file(const char *path, const json_t *options, bool is_alone,
                          const progress_t *progress, err_t *err)
{
    items_t *items = item_file_read(path, options, READ_LABELS, progress, err);
    if (items || !is_alone || !params_string(options, "votes") || params_string(options, "id") ||
        !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return items;
    json_auto_t *by_row = json_copy((json_t *)options);
    json_object_set_new(by_row, "id", json_string(""));
    return item_file_read(path, by_row, READ_LABELS, progress, err);
}

static items_t *read_votes(const char *const *paths, const json_t *options,
                           const progress_t *progress, err_t *err)
{
    OWNED(items) *votes = items_new();
    size_t n_left_out = 0;
    for (const char *const *path = paths; *path; path++) {
        OWNED(items) *items = read_file(*path, options, !paths[1], progress, err);
        if (!items)
            return NULL;
        g_autofree char *file = g_filename_display_name(*path);
        for (size_t i = 0; i < items->n; i++) {
            item_t vote = items_get(items, i);
            bool counts = is_own_opinion(&vote);
            vote.annotator = *vote.annotator ? vote.annotator : file;
            vote.metadata = NULL;
            if (counts)
                items_add(votes, &vote);
            n_left_out += !counts;
        }
    }
    if (n_left_out)
        progress_note(progress, "imported and final labels are left out: %zu", n_left_out);
    return g_steal_pointer(&votes);
}

/* The column that says which votes are about one item. Ids may be mere row numbers: then one has
 * two texts, or none comes twice. */
static const strings_t *choose_items(const items_t *votes, const json_t *options,
                                     const progress_t *progress)
{
    g_autoptr(GHashTable) texts = g_hash_table_new(g_str_hash, g_str_equal);
    bool have_texts = true, clash = false;
    for (size_t i = 0; i < votes->n; i++) {
        item_t vote = items_get(votes, i);
        const char *known = g_hash_table_lookup(texts, vote.id);
        have_texts &= *vote.text != '\0';
        clash |= known && !g_str_equal(known, vote.text);
        g_hash_table_insert(texts, (char *)vote.id, (char *)vote.text);
    }
    bool repeat = g_hash_table_size(texts) < votes->n;
    if (!votes->n || !have_texts || params_string(options, "id") || (repeat && !clash))
        return votes->ids;
    if (clash)
        progress_note(progress, "an id comes with different texts, so items are matched by their "
                                "texts; --id matches them by a column");
    return votes->texts;
}

/* Of a person's labels for an item, the last stands. */
static opinions_t *latest_opinions(const items_t *votes, const strings_t *items,
                                   const progress_t *progress)
{
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    OWNED(strings) *fields = strings_new();
    size_t n_replaced = 0;
    for (size_t i = votes->n; i-- > 0;) {
        item_t vote = items_get(votes, i);
        g_autofree char *key = g_strjoin("\x1f", strings_get(items, i), vote.annotator, NULL);
        const char *later = g_hash_table_lookup(labels, key);
        n_replaced += later && !g_str_equal(later, vote.label);
        if (later)
            continue;
        g_hash_table_insert(labels, g_steal_pointer(&key), (char *)vote.label);
        strings_add(fields, strings_get(items, i));
        strings_add(fields, vote.annotator);
        strings_add(fields, vote.label);
    }
    if (n_replaced)
        progress_note(progress, "labels that the same annotator replaced later: %zu", n_replaced);
    return opinions_new(fields);
}

json_t *vote_files_agreement(const char *const *paths, const json_t *options,
                             const progress_t *progress, err_t *err)
{
    OWNED(items) *votes = read_votes(paths, options, progress, err);
    if (!votes)
        return NULL;
    OWNED(opinions) *opinions =
        latest_opinions(votes, choose_items(votes, options, progress), progress);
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
