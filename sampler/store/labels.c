#include "sampler/store/labels.h"

#include "proto/params.h"
#include "sampler/store/opinions.h"

typedef struct {
    uint32_t group;
    const char *label;
} entry_t;

static int compare_groups(const void *left, const void *right)
{
    const entry_t *a = left, *b = right;
    return (a->group > b->group) - (a->group < b->group);
}

labels_t *store_read_labels(store_t *store, const char *project, err_t *err)
{
    json_auto_t *status = store_update_consensus(store, project, err);
    OWNED(strings) *fields = status ? store_read_fields(store, "labels", project, err) : NULL;
    if (!fields)
        return NULL;
    size_t n = fields->n / 2;
    g_autofree entry_t *entries = g_new(entry_t, n + 1);
    for (size_t i = 0; i < n; i++)
        entries[i] = (entry_t){(uint32_t)g_ascii_strtoull(strings_get(fields, 2 * i), NULL, 10),
                               strings_get(fields, 2 * i + 1)};
    qsort(entries, n, sizeof *entries, compare_groups);

    labels_t *self = g_new0(labels_t, 1);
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
    return self;
}

void labels_destroy(labels_t **self_p)
{
    labels_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->groups);
    g_free(self->tied);
    strings_destroy(&self->labels);
    g_free(self);
}
