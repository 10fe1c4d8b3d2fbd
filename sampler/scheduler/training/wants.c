#include "sampler/scheduler/training/wants.h"

enum {
    ROWS_AT_ONCE = 1024 /* a decision has a chance for each class */
};

int wants_add(GArray *wants, const project_model_t *model, const pool_view_t *view,
              const pool_sample_t *sample, ptrdiff_t sought, err_t *err)
{
    OWNED(examples) *all = pool_sample_examples(sample, view, err);
    if (!all)
        return -1;
    uint32_t which[ROWS_AT_ONCE];
    for (size_t first = 0; first < sample->n; first += ROWS_AT_ONCE) {
        size_t n = MIN(sample->n - first, ROWS_AT_ONCE);
        for (size_t i = 0; i < n; i++)
            which[i] = (uint32_t)(first + i);
        OWNED(examples) *some = examples_select(all, which, n);
        OWNED(decisions) *decisions = project_model_decide(model, some, sample->groups + first);
        for (size_t i = 0; i < n; i++) {
            const float *chances = decisions->chances + i * model->classes->n;
            want_t want = {.group = sample->groups[first + i],
                           .want = sought < 0 ? 1 - decisions->confidence[i] : chances[sought]};
            g_array_append_val(wants, want);
        }
    }
    return 0;
}

static int compare_wants(const void *a, const void *b)
{
    float x = ((const want_t *)a)->want, y = ((const want_t *)b)->want;
    return (x < y) - (x > y);
}

void wants_sort(GArray *wants)
{
    g_array_sort(wants, compare_wants);
}
