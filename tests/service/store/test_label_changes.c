#include "cartography/base/rng.h"
#include "sampler/store/label_changes.h"
#include "tests/support/test.h"

#include <string.h>

static labels_t *random_labels(rng_t *rng)
{
    static const char *const answers[] = {"=a", "=b", "=", "s", "-"};
    OWNED(strings) *changes = strings_new();
    OWNED(strings) *none = strings_new();
    for (size_t n = rng_below(rng, 40); n > 0; n--) {
        strings_add(changes, test_keep(g_strdup_printf("%u", (unsigned)rng_below(rng, 30))));
        strings_add(changes, answers[rng_below(rng, G_N_ELEMENTS(answers))]);
    }
    return labels_changed(&(labels_t){.labels = none}, changes);
}

PROPERTY_TEST(a_difference_leads_from_any_labels_to_any_others, 200)
{
    rng_t rng = rng_seeded((uint64_t)seed, "labels");
    OWNED(labels) *before = random_labels(&rng);
    OWNED(labels) *after = random_labels(&rng);
    OWNED(strings) *changes = labels_difference(before, after);
    OWNED(labels) *reached = labels_changed(before, changes);
    ck_assert(reached->n == after->n && reached->n_tied == after->n_tied &&
              reached->n_skipped == after->n_skipped);
    ck_assert_mem_eq(reached->groups, after->groups, 4 * after->n);
    ck_assert_mem_eq(reached->tied, after->tied, 4 * after->n_tied);
    ck_assert_mem_eq(reached->skipped, after->skipped, 4 * after->n_skipped);
    for (size_t i = 0; i < after->n; i++)
        ck_assert_str_eq(strings_get(reached->labels, i), strings_get(after->labels, i));
    OWNED(strings) *rest = labels_difference(reached, after);
    ck_assert_uint_eq(rest->n, 0);
}
