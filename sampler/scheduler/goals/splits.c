#include "sampler/scheduler/goals/splits.h"

#include "cartography/base/rng.h"
#include "sampler/scheduler/goals/answers.h"

#include <math.h>

const char *split_part_name(split_part_t part)
{
    return (const char *[]){NULL, "train", "dev", "test"}[part];
}

/* In [0, 1), and always the same for a group. */
static double chance_of(uint32_t group)
{
    return (double)(rng_mix(0, group) >> 11) / 0x1p53;
}

/* Takes `share` of each class's items as they come by: a text whenever they add up to all its rows.
 * A random start keeps a class with few items in its proportion on average. */
typedef struct {
    double share;
    GHashTable *credits; /* of each class, which is borrowed */
} dealer_t;

static dealer_t dealer_start(double share)
{
    return (dealer_t){.share = share,
                      .credits = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
}

static void dealer_clear(dealer_t *self)
{
    g_hash_table_unref(self->credits);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(dealer_t, dealer_clear)

static bool dealer_takes(dealer_t *self, const char *label, uint32_t group, size_t rows)
{
    double *credit = g_hash_table_lookup(self->credits, label);
    if (!credit) {
        g_hash_table_insert(self->credits, (char *)label, credit = g_new(double, 1));
        *credit = chance_of(group);
    }
    *credit += self->share * (double)rows;
    bool takes = *credit >= (double)rows;
    *credit -= takes ? (double)rows : 0;
    return takes;
}

static int parse_shares(const char *text, double shares[static 3], err_t *err)
{
    g_auto(GStrv) parts = g_strsplit_set(text, ",/:", -1);
    bool is_valid = g_strv_length(parts) == 3;
    for (size_t i = 0; is_valid && i < 3; i++)
        is_valid = label_score(g_strstrip(parts[i]), &shares[i]) && shares[i] >= 0;
    double sum = is_valid ? shares[0] + shares[1] + shares[2] : 0;
    if (!is_valid || shares[0] == 0 || (fabs(sum - 100) > 1e-6 && fabs(sum - 1) > 1e-6))
        return err_set(err, ERR_USAGE,
                       "the split is the percentages of train, dev and test, which add up to 100, "
                       "such as 80,10,10");
    for (size_t i = 0; i < 3; i++)
        shares[i] /= sum;
    return 0;
}

static size_t testable_rows(const pool_census_t *census, GBytes *drawn, uint32_t group)
{
    return group < census->n_rows && row_bits_get(drawn, group) ? census->copies[group] : 0;
}

/* A text with very many copies would swamp the dev part, so the others make up its share. */
static void spare_large_groups(splits_t *self, const pool_census_t *census)
{
    double wanted = self->dev * (double)(census->n_items - self->n_test), at_hand = 0;
    self->most_dev_copies = (size_t)MAX(1, wanted / 10);
    for (uint32_t group = 0; group < census->n_rows; group++)
        if (census->copies[group] <= self->most_dev_copies && !row_bits_get(self->test, group))
            at_hand += census->copies[group];
    self->dev = MIN(MAX(self->dev, 0.5), wanted / MAX(at_hand, 1));
}

splits_t *splits_new(const char *shares, const pool_census_t *census, const labels_t *labels,
                     GBytes *drawn, err_t *err)
{
    double share[3] = {0};
    if (parse_shares(shares, share, err) < 0)
        return NULL;
    splits_t *self = g_new(splits_t, 1);
    *self = (splits_t){.dev = share[1] / (share[0] + share[1]),
                       .n_test_wanted = (size_t)round(share[2] * (double)census->n_items)};
    size_t at_hand = 0;
    for (size_t i = 0; i < labels->n; i++)
        at_hand += testable_rows(census, drawn, labels->groups[i]);

    bool by_class = task_type(task_parse(labels->task))->has_classes;
    g_auto(dealer_t) dealer =
        dealer_start(MIN(1, (double)self->n_test_wanted / (double)MAX(at_hand, 1)));
    uint8_t *test = g_malloc0(census->n_rows / 8);
    for (size_t i = 0; i < labels->n; i++) {
        size_t rows = testable_rows(census, drawn, labels->groups[i]);
        if (rows && dealer_takes(&dealer, by_class ? strings_get(labels->labels, i) : "",
                                 labels->groups[i], rows)) {
            row_bits_set(test, labels->groups[i]);
            self->n_test += rows;
        }
    }
    self->test = g_bytes_new_take(test, census->n_rows / 8);
    spare_large_groups(self, census);
    return self;
}

void splits_destroy(splits_t **self_p)
{
    if (*self_p)
        g_bytes_unref((*self_p)->test);
    g_clear_pointer(self_p, g_free);
}

void splits_assign(const splits_t *self, const pool_census_t *census, const uint32_t *groups,
                   const strings_t *labels, bool by_class, split_part_t *parts)
{
    g_auto(dealer_t) dealer = dealer_start(self->dev);
    for (size_t i = 0; i < labels->n; i++) {
        uint32_t group = groups[i];
        /* Copies may lie in other shards, so their group alone decides. */
        bool has_copies = group < census->n_rows && census->copies[group] > 1;
        if (!strings_length(labels, i))
            parts[i] = SPLIT_NONE;
        else if (row_bits_get(self->test, group))
            parts[i] = SPLIT_TEST;
        else if (has_copies
                     ? census->copies[group] <= self->most_dev_copies &&
                           chance_of(group) < self->dev
                     : dealer_takes(&dealer, by_class ? strings_get(labels, i) : "", group, 1))
            parts[i] = SPLIT_DEV;
        else
            parts[i] = SPLIT_TRAIN;
    }
}
