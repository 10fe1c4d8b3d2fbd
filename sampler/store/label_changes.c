#include "sampler/store/label_changes.h"

#include <stdlib.h>
#include <string.h>

typedef enum {
    LABELED = '=',
    SKIPPED = 's',
    UNANSWERED = '-',
} answer_kind_t;

typedef struct {
    uint64_t group; /* or END */
    char kind;
    const char *label;
    size_t order; /* among changes */
} answer_t;

static const uint64_t END = UINT64_MAX;

/* Goes through the labeled, tied and skipped groups in ascending order. */
typedef struct {
    const labels_t *labels;
    size_t labeled, tied, skipped;
} walk_t;

static answer_t walk_next(walk_t *self)
{
    const labels_t *all = self->labels;
    uint64_t labeled = self->labeled < all->n ? all->groups[self->labeled] : END;
    uint64_t tied = self->tied < all->n_tied ? all->tied[self->tied] : END;
    uint64_t skipped = self->skipped < all->n_skipped ? all->skipped[self->skipped] : END;
    uint64_t group = MIN(labeled, MIN(tied, skipped));
    if (group == END)
        return (answer_t){END, UNANSWERED, ""};
    self->tied += group == tied;
    self->skipped += group == skipped;
    if (group == labeled)
        return (answer_t){group, LABELED, strings_get(all->labels, self->labeled++)};
    return (answer_t){group, group == tied ? LABELED : SKIPPED, ""};
}

static void add_change(strings_t *changes, answer_t answer)
{
    g_autofree char *group = g_strdup_printf("%" G_GUINT64_FORMAT, answer.group);
    g_autofree char *text = g_strdup_printf("%c%s", answer.kind, answer.label);
    strings_add(changes, group);
    strings_add(changes, text);
}

strings_t *labels_difference(const labels_t *before, const labels_t *after)
{
    strings_t *changes = strings_new();
    walk_t old_walk = {before}, new_walk = {after};
    answer_t was = walk_next(&old_walk), is = walk_next(&new_walk);
    for (uint64_t group; (group = MIN(was.group, is.group)) != END;) {
        if (is.group != group)
            add_change(changes, (answer_t){group, UNANSWERED, ""});
        else if (was.group != group || was.kind != is.kind || strcmp(was.label, is.label) != 0)
            add_change(changes, is);
        was = was.group == group ? walk_next(&old_walk) : was;
        is = is.group == group ? walk_next(&new_walk) : is;
    }
    return changes;
}

static int compare_changes(const void *left, const void *right)
{
    const answer_t *a = left, *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    return (a->order < b->order) - (a->order > b->order);
}

/* By group, the latest first, and then END. Caller frees. */
static answer_t *sort_changes(const strings_t *changes)
{
    size_t n = changes->n / 2;
    answer_t *sorted = g_new(answer_t, n + 1);
    for (size_t i = 0; i < n; i++) {
        const char *answer = strings_get(changes, 2 * i + 1);
        sorted[i] = (answer_t){(uint32_t)g_ascii_strtoull(strings_get(changes, 2 * i), NULL, 10),
                               *answer, *answer ? answer + 1 : "", i};
    }
    qsort(sorted, n, sizeof *sorted, compare_changes);
    sorted[n] = (answer_t){END};
    return sorted;
}

static void add_answer(labels_t *self, answer_t answer)
{
    uint32_t group = (uint32_t)answer.group;
    if (answer.kind == SKIPPED) {
        self->skipped[self->n_skipped++] = group;
    } else if (answer.kind == LABELED && !*answer.label) {
        self->tied[self->n_tied++] = group;
    } else if (answer.kind == LABELED) {
        self->groups[self->n++] = group;
        strings_add(self->labels, answer.label);
    }
}

labels_t *labels_changed(const labels_t *before, const strings_t *changes)
{
    size_t room = changes->n / 2 + 1;
    labels_t *self = g_new(labels_t, 1);
    *self = (labels_t){.groups = g_new(uint32_t, before->n + room),
                       .labels = strings_new(),
                       .tied = g_new(uint32_t, before->n_tied + room),
                       .skipped = g_new(uint32_t, before->n_skipped + room)};
    g_strlcpy(self->task, before->task, sizeof self->task);

    g_autofree answer_t *sorted = sort_changes(changes);
    const answer_t *change = sorted;
    walk_t walk = {before};
    answer_t was = walk_next(&walk);
    for (uint64_t group; (group = MIN(was.group, change->group)) != END;) {
        add_answer(self, change->group == group ? *change : was);
        was = was.group == group ? walk_next(&walk) : was;
        while (change->group == group)
            change++;
    }
    return self;
}
