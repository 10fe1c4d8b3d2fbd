/* Deals the items into tuples at random, then swaps items between tuples until none clash.
 *
 * Two tuples that share s items repeat s(s-1)/2 pairs. Summed over all pairs of tuples, that is
 * least when every pair of items meets equally often, so it is the cost that the swaps lower.
 * A swap changes only terms with the few tuples that hold one of its two items, and a large
 * random deal has a bounded number of clashes: hence the linear time. */
#include "cartography/bws/design.h"

#include "cartography/base/rng.h"

#include <math.h>

#define FIELD(name) .offset = offsetof(bws_design_t, name)
const param_t bws_design_params[] = {
    {"size", PARAM_INT, "K", "Items in a tuple", "4", .min = 2, .max = BWS_MAX_SIZE, FIELD(size)},
    {"appearances", PARAM_INT, "N", "Tuples that each item is in", "8", .min = 1, .max = 64,
     FIELD(appearances)},
    {"max_shared", PARAM_INT, "N", "Most items that two tuples may have in common", "2", .min = 1,
     .max = BWS_MAX_SIZE, FIELD(max_shared)},
    {"seed", PARAM_INT, "K", "Seed of the random choices", "0", FIELD(seed)},
    {0},
};

/* Only small, tight designs use this up. Counted in comparisons of one tuple with another. */
#define BASE_EFFORT 24e6
#define FIRST_TEMPERATURE 0.45
#define LAST_TEMPERATURE 0.1
#define EXCESS_WEIGHT 0.5

typedef struct {
    int64_t repeats; /* of pairs */
    int64_t excess;  /* shared items beyond the limit */
} cost_t;

/* A slot is a place in a tuple: an index into tuples->items. */
typedef struct {
    bws_tuples_t *tuples;
    size_t n_slots, max_shared;
    size_t stride;   /* one more than the appearances */
    uint32_t *homes; /* n_items x stride: each item's tuples */
    uint8_t *n_homes;
    rng_t rng;
} search_t;

bws_tuples_t *bws_tuples_new(size_t n, size_t size)
{
    bws_tuples_t *self = g_new(bws_tuples_t, 1);
    *self = (bws_tuples_t){n, size, g_new(uint32_t, n * size)};
    return self;
}

void bws_tuples_destroy(bws_tuples_t **self_p)
{
    if (*self_p)
        g_free((*self_p)->items);
    g_clear_pointer(self_p, g_free);
}

/* Johnson's bound on the tuples that one item can be in. */
static double most_appearances(const bws_design_t *design, size_t n_items)
{
    if (design->max_shared >= design->size)
        return INFINITY;
    double most = 1;
    for (int64_t i = design->max_shared; i >= 1; i--)
        most = floor(most * ((double)n_items - (double)i) / (double)(design->size - i));
    return most;
}

size_t bws_count_tuples(const bws_design_t *design, size_t n_items)
{
    size_t size = (size_t)design->size;
    return (n_items * (size_t)design->appearances + size - 1) / size;
}

static bool within_bound(const bws_design_t *design, size_t n_items)
{
    return n_items >= (size_t)design->size &&
           most_appearances(design, n_items) * (double)n_items >=
               (double)bws_count_tuples(design, n_items) * (double)design->size;
}

static bool holds(const uint32_t *items, size_t n, uint32_t item)
{
    bool found = false;
    for (size_t i = 0; i < n; i++)
        found |= items[i] == item;
    return found;
}

/* One shuffled pass over the items after another. */
static void deal(search_t *self, size_t n_items)
{
    size_t size = self->tuples->size;
    g_autofree uint32_t *deck = rng_permutation(&self->rng, n_items);
    for (size_t slot = 0; slot < self->n_slots; slot++) {
        size_t top = slot % n_items, pick = top, tuple = slot / size;
        if (top == 0)
            rng_shuffle(&self->rng, deck, n_items);
        /* A tuple that spans two passes may hold the top item already. */
        while (holds(self->tuples->items + tuple * size, slot % size, deck[pick]))
            pick++;
        uint32_t item = deck[pick];
        deck[pick] = deck[top];
        deck[top] = self->tuples->items[slot] = item;
        self->homes[item * self->stride + self->n_homes[item]++] = (uint32_t)tuple;
    }
}

/* What the design would save if this slot were empty. It reads only the homes of this tuple's
 * items, and not the other tuples, which in a large design would each be a cache miss. */
static cost_t slot_cost(const search_t *self, size_t slot)
{
    size_t size = self->tuples->size, tuple = slot / size;
    const uint32_t *items = self->tuples->items, *own = items + tuple * size;
    const uint32_t *homes = self->homes + items[slot] * self->stride;
    cost_t cost = {0};
    for (size_t h = 0; h < self->n_homes[items[slot]]; h++) {
        if (homes[h] == tuple)
            continue;
        size_t shared = 0;
        for (size_t i = 0; i < size; i++)
            shared += own[i] == items[slot] ||
                      holds(self->homes + own[i] * self->stride, self->n_homes[own[i]], homes[h]);
        cost.repeats += (int64_t)shared - 1;
        cost.excess += shared > self->max_shared;
    }
    return cost;
}

static void move_home(search_t *self, uint32_t item, size_t from_slot, size_t to_slot)
{
    uint32_t *home = self->homes + item * self->stride;
    while (*home != from_slot / self->tuples->size)
        home++;
    *home = (uint32_t)(to_slot / self->tuples->size);
    self->tuples->items[to_slot] = item;
}

static void swap(search_t *self, size_t a, size_t b)
{
    uint32_t item_a = self->tuples->items[a], item_b = self->tuples->items[b];
    move_home(self, item_a, a, b);
    move_home(self, item_b, b, a);
}

static double energy(const search_t *self, size_t a, size_t b)
{
    cost_t first = slot_cost(self, a), second = slot_cost(self, b);
    return (double)(first.repeats + second.repeats) +
           EXCESS_WEIGHT * (double)(first.excess + second.excess);
}

/* Swaps with a random slot, and keeps a change for the worse only by Metropolis's rule. */
static void try_swap(search_t *self, size_t a, double temperature)
{
    const uint32_t *items = self->tuples->items;
    size_t size = self->tuples->size, b = rng_below(&self->rng, self->n_slots);
    if (holds(items + a / size * size, size, items[b]) ||
        holds(items + b / size * size, size, items[a]))
        return;
    double before = energy(self, a, b);
    swap(self, a, b);
    double rise = energy(self, a, b) - before;
    if (rise > 0 && rng_uniform(&self->rng) >= exp(-rise / temperature))
        swap(self, a, b);
}

/* Lists the slots that clash, and returns their summed cost. */
static cost_t survey(const search_t *self, GArray *clashing)
{
    cost_t total = {0};
    g_array_set_size(clashing, 0);
    for (uint32_t slot = 0; slot < self->n_slots; slot++) {
        cost_t cost = slot_cost(self, slot);
        total.repeats += cost.repeats;
        total.excess += cost.excess;
        if (cost.repeats > 0)
            g_array_append_val(clashing, slot);
    }
    return total;
}

/* The survey's repeats if all pairs met equally often, give or take one. It sees each repeat
 * from both items in both tuples. */
static int64_t fewest_repeats(const bws_tuples_t *tuples, size_t n_items)
{
    size_t pairs = n_items * (n_items - 1) / 2;
    size_t meetings = tuples->n * tuples->size * (tuples->size - 1) / 2;
    size_t each = meetings / pairs, once_more = meetings % pairs;
    return 4 * (int64_t)(pairs * each * (each - 1) / 2 + once_more * each);
}

/* The most even design seen that keeps the limit, or NULL. */
static bws_tuples_t *anneal(search_t *self, size_t n_items)
{
    enum {
        TRIES = 4
    };
    g_autoptr(GArray) clashing = g_array_new(false, false, sizeof(uint32_t));
    OWNED(bws_tuples) *best = bws_tuples_new(self->tuples->n, self->tuples->size);
    int64_t best_repeats = INT64_MAX, goal = fewest_repeats(self->tuples, n_items);
    double budget = BASE_EFFORT / (double)self->stride + 200.0 * (double)self->n_slots;
    for (size_t spent = 0; (double)spent < budget;) {
        cost_t cost = survey(self, clashing);
        if (cost.excess == 0 && cost.repeats < best_repeats) {
            best_repeats = cost.repeats;
            memcpy(best->items, self->tuples->items, self->n_slots * sizeof *best->items);
        }
        if (best_repeats <= goal)
            break;
        double temperature =
            FIRST_TEMPERATURE * pow(LAST_TEMPERATURE / FIRST_TEMPERATURE, (double)spent / budget);
        for (size_t i = 0; i < TRIES * clashing->len; i++)
            try_swap(self, g_array_index(clashing, uint32_t, i % clashing->len), temperature);
        spent += self->n_slots + 4 * TRIES * clashing->len;
    }
    return best_repeats < INT64_MAX ? g_steal_pointer(&best) : NULL;
}

static int check_possible(const bws_design_t *design, size_t n_items, err_t *err)
{
    if (n_items > BWS_MAX_ITEMS)
        return err_set(err, ERR_LIMIT, "%zu items are too many to scale: the limit is %d", n_items,
                       BWS_MAX_ITEMS);
    if (n_items < (size_t)design->size)
        return err_set(err, ERR_INPUT, "%zu items cannot fill a tuple of %d", n_items,
                       (int)design->size);
    if (within_bound(design, n_items))
        return 0;
    size_t needed = n_items;
    while (!within_bound(design, needed))
        needed++;
    return err_set(err, ERR_INPUT,
                   "no such design exists: to be in %d tuples of %d that share at most %d items "
                   "takes at least %zu items, and there are %zu; add items, lower --appearances or "
                   "raise --max-shared",
                   (int)design->appearances, (int)design->size, (int)design->max_shared, needed,
                   n_items);
}

bws_tuples_t *bws_design(const bws_design_t *design, size_t n_items, err_t *err)
{
    if (check_possible(design, n_items, err))
        return NULL;
    size_t stride = (size_t)design->appearances + 1;
    OWNED(bws_tuples) *tuples =
        bws_tuples_new(bws_count_tuples(design, n_items), (size_t)design->size);
    g_autofree uint32_t *homes = g_new(uint32_t, n_items * stride);
    g_autofree uint8_t *n_homes = g_new0(uint8_t, n_items);
    search_t search = {.tuples = tuples,
                       .n_slots = tuples->n * tuples->size,
                       .max_shared = (size_t)design->max_shared,
                       .stride = stride,
                       .homes = homes,
                       .n_homes = n_homes,
                       .rng = rng_seeded((uint64_t)design->seed, "bws design")};
    deal(&search, n_items);
    bws_tuples_t *best = anneal(&search, n_items);
    if (!best)
        err_set(err, ERR_INPUT,
                "found no design in which tuples share at most %d of these %zu items; add items, "
                "lower --appearances, raise --max-shared or try another --seed",
                (int)design->max_shared, n_items);
    return best;
}
