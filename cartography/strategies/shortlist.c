#include "cartography/strategies/shortlist.h"

#include "cartography/base/rng.h"
#include "cartography/strategies/choose.h"
#include "cartography/strategies/rare.h"

#include <math.h>

enum {
    RESERVE = 256
};

/* A district that is known to teach may fill this many times its share of a batch. The allowance
 * falls with this power of that probability, so the prior alone takes it to about the share. */
static const double most_allowed = 2.5, wariness = 5;
/* What the allowances add up to at least, so that the design has a choice. */
static const double least_total = 1.3;
/* Stands for what a district may have of the pool although the sample has none of it. */
static const double unseen_share = 0.005;
/* The most barren text is picked this often, compared with picking at random. */
static const double least_curiosity = 0.06;

static void add(shortlist_t *self, size_t position, double weight)
{
    if (self->listed[position])
        return;
    self->listed[position] = true;
    self->positions[self->n] = (uint32_t)position;
    self->weights[self->n++] = weight;
}

/* Doubt and density both draw picks to barren texts long before labels can show what those are, so
 * a district has to earn more than its share. */
static void allow(shortlist_t *self, const survey_t *survey)
{
    if (!survey) {
        self->allowances[0] = INFINITY;
        return;
    }
    double total = 0;
    for (uint32_t d = 0; d < survey->districts.n; d++) {
        double share = survey->districts.shares[d] + unseen_share;
        double trust = fmax(1e-4, pow(survey_fertility(survey, d), wariness));
        self->allowances[d] = most_allowed * share * trust;
        total += self->allowances[d];
    }
    for (uint32_t d = 0; d < survey->districts.n; d++)
        self->allowances[d] *= fmax(1, least_total / total);
}

static void add_hunted(shortlist_t *self, const field_t *field, rng_t *rng)
{
    size_t count = choose_count(field->selection);
    g_autofree uint32_t *positions = g_new(uint32_t, count);
    size_t n = rare_hunt(field, count, rng, positions);
    for (size_t i = 0; i < n; i++)
        add(self, positions[i], 1);
}

static void add_explored(shortlist_t *self, const field_t *field, rng_t *rng)
{
    size_t n = field->selection->sample->rows->n, count = choose_count(field->selection);
    for (size_t s = 0; field->survey && s < n && self->n < count; s++) {
        size_t at = field->of_sample[s];
        double rate = field_shuns(field, at) ? least_curiosity + field->worths[at] : 0;
        if (rng_uniform(rng) < rate * (double)count / (double)n)
            add(self, at, 1);
    }
}

static void add_doubtful(shortlist_t *self, const field_t *field, size_t size)
{
    size_t end = self->n + size, taken[MAX_DISTRICTS] = {0};
    for (size_t rank = 0; rank < field->n && self->n < end; rank++) {
        size_t at = field->by_doubt[rank], home = field->homes[at];
        if (!field_shuns(field, at) &&
            (double)taken[home]++ < self->allowances[home] * (double)size)
            add(self, at, field->worths[at]);
    }
}

static void add_reserve(shortlist_t *self, const field_t *field)
{
    size_t count = choose_count(field->selection), n = field->selection->sample->rows->n;
    size_t end = self->n + CLAMP(count, RESERVE / 8, RESERVE);
    for (size_t s = 0; s < n && self->n < end; s++)
        if (!field_shuns(field, field->of_sample[s]))
            add(self, field->of_sample[s], 0);
}

shortlist_t *shortlist_new(const field_t *field, size_t size)
{
    shortlist_t *self = g_new(shortlist_t, 1);
    *self = (shortlist_t){
        .positions = g_new(uint32_t, field->n),
        .weights = g_new(double, field->n),
        .listed = g_new0(bool, field->n),
    };
    rng_t rng = rng_seeded(field->selection->fit->seed, "shortlist");
    allow(self, field->survey);
    add_hunted(self, field, &rng);
    add_explored(self, field, &rng);
    self->n_given = self->n;
    add_doubtful(self, field, size);
    add_reserve(self, field);
    return self;
}

void shortlist_destroy(shortlist_t **self_p)
{
    g_autofree shortlist_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->positions);
    g_free(self->weights);
    g_free(self->listed);
}
