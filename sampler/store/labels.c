#include "sampler/store/labels.h"

#include "proto/message.h"
#include "proto/params.h"
#include "sampler/formats/targets.h"
#include "sampler/store/opinions.h"

enum {
    ROWS_PER_CALL = 1024
};

typedef struct {
    uint32_t group;
    const char *label;
} entry_t;

static int compare_groups(const void *left, const void *right)
{
    const entry_t *a = left, *b = right;
    return (a->group > b->group) - (a->group < b->group);
}

static int compare_numbers(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* A scan may meet a group twice, and a skipped one may have been labeled meanwhile. */
static void set_skipped(labels_t *self, const strings_t *fields)
{
    self->skipped = g_new(uint32_t, fields->n + 1);
    for (size_t i = 0; i < fields->n; i++)
        self->skipped[i] = (uint32_t)g_ascii_strtoull(strings_get(fields, i), NULL, 10);
    qsort(self->skipped, fields->n, sizeof *self->skipped, compare_numbers);
    for (size_t i = 0; i < fields->n; i++) {
        uint32_t group = self->skipped[i];
        bool repeated = self->n_skipped > 0 && self->skipped[self->n_skipped - 1] == group;
        if (!repeated && !bsearch(&group, self->groups, self->n, sizeof group, compare_numbers))
            self->skipped[self->n_skipped++] = group;
    }
}

/* The first release took scores that no model can, so this says which item has one. */
static int check_scores(const labels_t *self, store_t *store, const char *project, err_t *err)
{
    task_t task = task_parse(self->task);
    for (size_t i = 0; !task_type(task)->has_classes && i < self->n; i++) {
        if (label_check(strings_get(self->labels, i), task, err) == 0)
            continue;
        OWNED(shard) *row = store_read_rows(store, project, &self->groups[i], 1, false, err);
        if (!row)
            return -1;
        return err_set(
            err, ERR_INPUT,
            "no model can train on the score %.60s of item '%.200s': label it again, or retract it",
            strings_get(self->labels, i), strings_get(row->ids, 0));
    }
    return 0;
}

labels_t *store_read_labels(store_t *store, const char *project, err_t *err)
{
    json_auto_t *status = store_update_consensus(store, project, err);
    OWNED(strings) *fields = status ? store_read_fields(store, "labels", project, err) : NULL;
    OWNED(strings) *skipped = fields ? store_read_fields(store, "skipped", project, err) : NULL;
    if (!skipped)
        return NULL;
    size_t n = fields->n / 2;
    g_autofree entry_t *entries = g_new(entry_t, n + 1);
    for (size_t i = 0; i < n; i++)
        entries[i] = (entry_t){(uint32_t)g_ascii_strtoull(strings_get(fields, 2 * i), NULL, 10),
                               strings_get(fields, 2 * i + 1)};
    qsort(entries, n, sizeof *entries, compare_groups);

    OWNED(labels) *self = g_new0(labels_t, 1);
    g_strlcpy(self->task, params_string(status, "task"), sizeof self->task);
    self->groups = g_new(uint32_t, n + 1);
    self->tied = g_new(uint32_t, n + 1);
    self->labels = strings_new();
    for (size_t i = 0; i < n; i++) {
        if (i > 0 && entries[i].group == entries[i - 1].group)
            continue; /* a scan may meet an entry twice */
        if (*entries[i].label) {
            self->groups[self->n++] = entries[i].group;
            strings_add(self->labels, entries[i].label);
        } else {
            self->tied[self->n_tied++] = entries[i].group;
        }
    }
    set_skipped(self, skipped);
    return check_scores(self, store, project, err) < 0 ? NULL : g_steal_pointer(&self);
}

void labels_destroy(labels_t **self_p)
{
    labels_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->groups);
    g_free(self->tied);
    g_free(self->skipped);
    strings_destroy(&self->labels);
    g_free(self);
}

int store_label_rows(store_t *store, const char *project, const shard_t *shard,
                     const uint32_t *rows, const uint32_t *groups, items_t *items, err_t *err)
{
    for (size_t i = 0; i < shard->n;) {
        size_t n = MIN(shard->n - i, ROWS_PER_CALL), size;
        g_autoptr(GPtrArray) blobs = frames_new();
        g_ptr_array_add(blobs, g_bytes_new_static(rows + i, n * sizeof *rows));
        g_ptr_array_add(blobs, g_bytes_new_static(groups + i, n * sizeof *groups));
        OWNED(store_reply) *reply =
            store_wait(store, &(store_call_t){"row_labels", project, NULL, blobs}, err);
        if (!reply)
            return -1;
        const char *field = g_bytes_get_data(reply->blobs->pdata[0], &size), *end = field + size;
        for (; field < end; field += strlen(field) + 1, i++)
            items_add(items, &(item_t){.id = strings_get(shard->ids, i),
                                       .text = strings_get(shard->texts, i),
                                       .metadata = strings_get(shard->metadata, i),
                                       .label = field + 1,
                                       .inherited = *field == 'i'});
    }
    return 0;
}

items_t *store_read_items(store_t *store, const char *project, size_t number, err_t *err)
{
    OWNED(shard) *shard = store_read_shard(store, project, number, false, err);
    if (!shard)
        return NULL;
    uint32_t rows[SHARD_ROWS];
    for (size_t i = 0; i < SHARD_ROWS; i++)
        rows[i] = (uint32_t)(number * SHARD_ROWS + i);
    OWNED(items) *items = items_new();
    const uint32_t *groups = shard->groups ? shard->groups : rows;
    if (store_label_rows(store, project, shard, rows, groups, items, err) < 0)
        return NULL;
    return g_steal_pointer(&items);
}
