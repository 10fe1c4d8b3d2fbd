#include "sampler/formats/targets.h"

#include "sampler/formats/label.h"

#include <float.h>
#include <math.h>

task_t labels_task(const strings_t *labels)
{
    bool numeric = true, fractional = false;
    double distinct[3];
    size_t n_distinct = 0;
    for (size_t i = 0; i < labels->n; i++) {
        const char *label = strings_get(labels, i);
        double score;
        if (label_has_several(label))
            return TASK_MULTILABEL;
        if (!*label || !numeric || !(numeric = label_score(label, &score)))
            continue;
        fractional |= score != floor(score);
        size_t known = 0;
        while (known < n_distinct && distinct[known] != score)
            known++;
        if (known == n_distinct && n_distinct < G_N_ELEMENTS(distinct))
            distinct[n_distinct++] = score;
    }
    return numeric && fractional && n_distinct > 2 ? TASK_REGRESS : TASK_CLASSIFY;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

strings_t *labels_classes(const strings_t *labels)
{
    g_autoptr(GHashTable) set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < labels->n; i++) {
        if (!strings_length(labels, i) || g_hash_table_contains(set, strings_get(labels, i)))
            continue;
        g_autofree char **names = label_split(strings_get(labels, i));
        for (char **name = names; *name; name++)
            g_hash_table_add(set, *name);
    }
    guint n;
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(set, &n);
    qsort(names, n, sizeof *names, compare_names);
    return strings_of(names);
}

ptrdiff_t classes_find(const strings_t *classes, const char *name)
{
    for (size_t low = 0, high = classes->n; low < high;) {
        size_t middle = (low + high) / 2;
        int order = strcmp(name, strings_get(classes, middle));
        if (order == 0)
            return (ptrdiff_t)middle;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return -1;
}

int label_check(const char *label, task_t task, err_t *err)
{
    const task_type_t *type = task_type(task);
    double score;
    if (!type->has_classes && (!label_score(label, &score) || fabs(score) > FLT_MAX))
        return err_set(err, ERR_INPUT, "the label \"%.60s\" is not a number%s", label,
                       strchr(label, ',') ? "; write it with a decimal point and no commas" : "");
    if (!type->several && (!*label || label_has_several(label)))
        return err_set(err, ERR_INPUT, "the item has %s, and the task takes exactly one",
                       *label ? "several labels" : "no label");
    return 0;
}

static int set_target(targets_t *targets, size_t row, const char *label, const strings_t *classes,
                      err_t *err)
{
    if (label_check(label, targets->task, err) < 0)
        return -1;
    if (!task_type(targets->task)->has_classes) {
        targets->values[row] = (float)g_ascii_strtod(label, NULL);
        return 0;
    }
    g_auto(GStrv) names = label_split(label);
    for (char **name = names; *name; name++) {
        ptrdiff_t index = classes_find(classes, *name);
        if (index < 0)
            return err_set(err, ERR_INPUT, "\"%.60s\" is not one of the known classes", *name);
        if (targets->classes)
            targets->classes[row] = (uint32_t)index;
        else
            targets->values[row * targets->width + (size_t)index] = 1;
    }
    return 0;
}

targets_t *labels_to_targets(const strings_t *labels, const size_t *lines, task_t task,
                             const strings_t *classes, err_t *err)
{
    size_t width = task_type(task)->has_classes ? classes->n : 1;
    if (width > TARGETS_MAX_WIDTH) {
        err_set(err, ERR_LIMIT, "%zu classes are more than the limit of %d", width,
                TARGETS_MAX_WIDTH);
        return NULL;
    }
    OWNED(targets) *targets = targets_new(task, labels->n, (uint32_t)width);
    for (size_t i = 0; i < labels->n; i++) {
        if (set_target(targets, i, strings_get(labels, i), classes, err) == 0)
            continue;
        if (lines)
            err_prefix(err, "line %zu", lines[i]);
        return NULL;
    }
    return g_steal_pointer(&targets);
}
