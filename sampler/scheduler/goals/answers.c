#include "sampler/scheduler/goals/answers.h"

static int compare_groups(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static const uint32_t *find(uint32_t group, const uint32_t *groups, size_t n)
{
    return n ? bsearch(&group, groups, n, sizeof group, compare_groups) : NULL;
}

const char *answer_of(const labels_t *labels, uint32_t group)
{
    const uint32_t *labeled = find(group, labels->groups, labels->n);
    if (labeled)
        return strings_get(labels->labels, (size_t)(labeled - labels->groups));
    return find(group, labels->skipped, labels->n_skipped) ? ANSWER_OUT_OF_SCOPE : NULL;
}

bool answer_has(const char *answer, const char *name)
{
    g_auto(GStrv) names = label_split(answer);
    return g_strv_contains((const char *const *)names, name);
}
