#include "cartography/survey/districts.h"

#include "cartography/base/rng.h"

#include <math.h>

enum {
    ITERATIONS = 6,
    FEWEST_PLACES = 8, /* for each district, on average */
};

/* The prior probability that a node's two halves need not be alike, and that of a node too large
 * to have the fault throughout. */
static const double split_chance = 0.5, large_split_chance = 0.8;

static uint32_t nearest(const districts_t *self, const float *place)
{
    uint32_t best = 0;
    float most = -INFINITY;
    for (uint32_t d = 0; d < self->n; d++) {
        float cosine = place_dot(self->centers[d], place);
        if (cosine > most)
            best = d, most = cosine;
    }
    return best;
}

uint32_t *districts_assign(const districts_t *self, const dense_t *places)
{
    uint32_t *districts = g_new(uint32_t, places->rows + 1);
    for (size_t i = 0; i < places->rows; i++)
        districts[i] = nearest(self, dense_row(places, i));
    return districts;
}

/* k-means++. */
static void seed_centers(districts_t *self, const dense_t *places, uint64_t seed)
{
    rng_t rng = rng_seeded(seed, "districts");
    g_autofree double *distances = g_new(double, places->rows);
    for (size_t d = 0, drawn = rng_below(&rng, places->rows); d < self->n; d++) {
        memcpy(self->centers[d], dense_row(places, drawn), sizeof self->centers[d]);
        for (size_t i = 0; i < places->rows; i++) {
            double distance = MAX(0, 1 - place_dot(self->centers[d], dense_row(places, i)));
            distances[i] = d == 0 ? distance : MIN(distances[i], distance);
        }
        drawn = rng_weighted(&rng, distances, places->rows);
    }
}

/* The sum and the number of a node's places. */
typedef struct {
    float sum[PLACE_AXES];
    float count;
} mass_t;

static void weigh(const districts_t *self, const dense_t *places, mass_t *masses)
{
    memset(masses, 0, self->n * sizeof *masses);
    for (size_t i = 0; i < places->rows; i++) {
        mass_t *mass = &masses[nearest(self, dense_row(places, i))];
        for (size_t k = 0; k < PLACE_AXES; k++)
            mass->sum[k] += dense_row(places, i)[k];
        mass->count++;
    }
}

static float mean_cosine(const mass_t *a, const mass_t *b)
{
    return place_dot(a->sum, b->sum) / MAX(1, a->count * b->count);
}

/* Average linkage. */
static void join_nearest(districts_t *self, mass_t *masses, bool *joined)
{
    size_t node = self->n_nodes++;
    uint32_t *pair = self->children[node];
    float most = -INFINITY;
    for (uint32_t a = 0; a < node; a++)
        for (uint32_t b = 0; b < a; b++)
            if (!joined[a] && !joined[b] && mean_cosine(&masses[a], &masses[b]) > most)
                pair[0] = a, pair[1] = b, most = mean_cosine(&masses[a], &masses[b]);
    for (size_t side = 0; side < 2; side++) {
        joined[pair[side]] = true;
        self->members[node] |= self->members[pair[side]];
        self->shares[node] += self->shares[pair[side]];
        dense_deflate(masses[node].sum, -1, masses[pair[side]].sum, PLACE_AXES);
        masses[node].count += masses[pair[side]].count;
    }
}

districts_t districts_find(const dense_t *places, size_t n_uniform, uint64_t seed)
{
    districts_t self = {.n = CLAMP(places->rows / FEWEST_PLACES, 1, MAX_DISTRICTS)};
    mass_t masses[MAX_NODES] = {0};
    seed_centers(&self, places, seed);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        weigh(&self, places, masses);
        for (size_t d = 0; d < self.n; d++) {
            memcpy(self.centers[d], masses[d].sum, sizeof self.centers[d]);
            place_normalize(self.centers[d]);
        }
    }
    for (size_t i = 0; i < n_uniform; i++)
        self.shares[nearest(&self, dense_row(places, i))] += 1 / (double)n_uniform;
    for (; self.n_nodes < self.n; self.n_nodes++)
        self.members[self.n_nodes] = 1u << self.n_nodes;
    bool joined[MAX_NODES] = {0};
    while (self.n_nodes < 2 * self.n - 1)
        join_nearest(&self, masses, joined);
    return self;
}

static double log_add(double a, double b)
{
    return MAX(a, b) + log1p(exp(-fabs(a - b)));
}

/* A node is faulty throughout, sound throughout, or split. The likelihoods of those add up from
 * the districts to the root, and the posterior is then handed down again. */
double districts_infer(const districts_t *self, suspicion_t prior, const double *evidence,
                       double *posterior)
{
    double summed[MAX_NODES], faulty[MAX_NODES], split[MAX_NODES], total[MAX_NODES] = {0};
    for (size_t node = 0; node < self->n_nodes; node++) {
        const uint32_t *pair = self->children[node];
        bool is_district = node < self->n;
        bool is_large = self->shares[node] > prior.most;
        double splits = is_district ? 0 : is_large ? large_split_chance : split_chance;
        double chance = is_large ? 0 : prior.chance;
        summed[node] = is_district ? evidence[node] : summed[pair[0]] + summed[pair[1]];
        faulty[node] = log((1 - splits) * chance) + summed[node];
        split[node] = is_district ? -INFINITY : log(splits) + total[pair[0]] + total[pair[1]];
        double sound = log((1 - splits) * (1 - chance));
        total[node] = log_add(log_add(sound, faulty[node]), split[node]);
    }
    double reached[MAX_NODES] = {0}, has_fault[MAX_NODES] = {0};
    reached[self->n_nodes - 1] = 1;
    for (size_t node = self->n_nodes; node-- > 0;) {
        has_fault[node] += reached[node] * exp(faulty[node] - total[node]);
        for (size_t side = 0; node >= self->n && side < 2; side++) {
            reached[self->children[node][side]] = reached[node] * exp(split[node] - total[node]);
            has_fault[self->children[node][side]] = has_fault[node];
        }
    }
    memcpy(posterior, has_fault, self->n * sizeof *posterior);
    return total[self->n_nodes - 1];
}
