#include "cartography/survey/barren.h"

#include "cartography/learn/sgd.h"
#include "cartography/stats/describe.h"

#include <math.h>
#include <stdlib.h>

/* Picks shy away from a district on a suspicion. People are told only what is nearly certain. */
static const double likely = 0.5, sure = 0.9, standard_errors = 2.75;

enum {
    FEWEST_SKIPS = 3,
    FEWEST_LABELS = 15,
    FEWEST_ANSWERS = 10,
};

const char *barren_cause_name(barren_cause_t cause)
{
    return cause == BARREN_SKIPPED ? "skipped" : "chance";
}

static bool within(uint32_t districts, uint32_t district)
{
    return districts >> district & 1;
}

static void count_answers(barren_t *self, const survey_t *survey, uint32_t districts)
{
    for (uint32_t d = 0; d < survey->districts.n; d++) {
        self->labeled += within(districts, d) ? survey->labeled[d] : 0;
        self->skipped += within(districts, d) ? survey->skipped[d] : 0;
    }
    for (size_t i = 0; survey->held_out && i < survey->n_labeled; i++)
        if (within(districts, survey->answered.homes[i]))
            self->correctness += survey->held_out->points[i].correctness / (float)self->labeled;
    self->correctness = MIN(self->correctness, 1);
    self->chance = (float)survey->chance;
}

/* Lists a random few, so that their words are those of the whole region. Returns how many of the
 * sample it has. */
static size_t list_members(barren_t *self, const survey_t *survey, uint32_t districts,
                           const uint32_t *rows)
{
    const located_t *sample = &survey->sample;
    float middle[PLACE_AXES] = {0};
    uint32_t members[BARREN_ROWS] = {0};
    size_t inside = 0;
    for (uint32_t i = 0; i < sample->places->rows; i++) {
        if (within(districts, sample->homes[i])) {
            dense_deflate(middle, -1, dense_row(sample->places, i), PLACE_AXES);
            if (inside++ < BARREN_ROWS)
                members[self->n_members++] = i;
        } else if (self->n_others < BARREN_ROWS &&
                   survey_fertility(survey, sample->homes[i]) > likely) {
            self->others[self->n_others++] = rows[i];
        }
    }
    double remoteness[BARREN_ROWS];
    for (size_t m = 0; m < self->n_members; m++)
        remoteness[m] = -place_dot(middle, dense_row(sample->places, members[m]));
    g_autofree uint32_t *order = stats_order(remoteness, self->n_members);
    for (size_t m = 0; m < self->n_members; m++)
        self->members[m] = rows[members[order[m]]];
    return inside;
}

static uint32_t barren_districts(const survey_t *survey, barren_cause_t cause, double least)
{
    uint32_t districts = 0;
    for (uint32_t d = 0; d < survey->districts.n; d++) {
        bool skipped = survey->is_skipped[d] > least;
        bool guessed = survey->is_guessed[d] > least && survey->is_skipped[d] <= likely;
        districts |= (uint32_t)(cause == BARREN_SKIPPED ? skipped : guessed) << d;
    }
    return districts;
}

/* Whether the region is nearer to chance than to the other labels, and falls short of those by
 * more than the luck of trying many regions explains. On a hard task, much is near chance. */
static bool stands_out(const barren_t *self, const survey_t *survey)
{
    double inside = self->labeled, outside = (double)survey->n_labeled - inside, sum = 0;
    for (size_t i = 0; i < survey->n_labeled; i++)
        sum += survey->held_out->points[i].correctness;
    double overall = sum / (inside + outside);
    double elsewhere = (sum - inside * self->correctness) / outside;
    double error = sqrt(overall * (1 - overall) * (1 / inside + 1 / outside));
    return self->correctness < (self->chance + elsewhere) / 2 &&
           elsewhere - self->correctness > standard_errors * error;
}

static bool is_worth_telling(const barren_t *self, const survey_t *survey)
{
    if (self->n_members == 0)
        return false;
    if (self->cause == BARREN_SKIPPED)
        return self->skipped >= FEWEST_SKIPS;
    return self->labeled >= FEWEST_LABELS && self->labeled + FEWEST_LABELS <= survey->n_labeled &&
           stands_out(self, survey);
}

static int larger_first(const void *a, const void *b)
{
    const barren_t *x = a, *y = b;
    if (x->share != y->share)
        return x->share > y->share ? -1 : 1;
    return (x->members[0] > y->members[0]) - (x->members[0] < y->members[0]);
}

/* A region is a node of the tree whose districts are all likely barren, and one of them surely,
 * where that does not hold for its parent. */
barren_list_t barren_find(const survey_t *survey, const uint32_t *rows, size_t population)
{
    barren_t found[MAX_DISTRICTS];
    size_t n = 0;
    for (barren_cause_t cause = BARREN_SKIPPED; cause <= BARREN_CHANCE; cause++) {
        uint32_t untold = barren_districts(survey, cause, likely);
        uint32_t certain = barren_districts(survey, cause, sure);
        for (size_t node = survey->districts.n_nodes; node-- > 0;) {
            uint32_t districts = survey->districts.members[node];
            if (districts & ~untold || !(districts & certain))
                continue;
            untold &= ~districts;
            barren_t region = {.cause = cause};
            count_answers(&region, survey, districts);
            double share = (double)list_members(&region, survey, districts, rows) /
                           (double)survey->sample.places->rows;
            region.share = (float)share;
            region.size = (uint32_t)lround(share * (double)population);
            if (is_worth_telling(&region, survey))
                found[n++] = region;
        }
    }
    qsort(found, n, sizeof *found, larger_first);
    barren_list_t list = {.n = MIN(n, BARREN_MAX_REGIONS)};
    memcpy(list.regions, found, list.n * sizeof *found);
    return list;
}

barren_list_t barren_among(const examples_t *labeled, const examples_t *skipped, uint64_t seed)
{
    size_t n_labeled = labeled->rows->n, n = n_labeled + (skipped ? skipped->rows->n : 0);
    if (n < FEWEST_ANSWERS)
        return (barren_list_t){0};
    g_autofree uint32_t *rows = g_renew(uint32_t, examples_order(labeled), n);
    g_autofree uint32_t *skip_order = skipped ? examples_order(skipped) : NULL;
    for (size_t i = 0; skipped && i < skipped->rows->n; i++)
        rows[n_labeled + i] = (uint32_t)n_labeled + skip_order[i];
    OWNED(examples) *sorted = examples_select(labeled, rows, n_labeled);
    OWNED(rows) *passed = skipped ? rows_select(skipped->rows, skip_order, n - n_labeled) : NULL;
    survey_input_t input = {
        .labeled = sorted, .skipped = passed, .learner = &sgd_learner, .seed = seed};
    err_t unused;
    OWNED(survey) *survey = survey_new(&input, &unused);
    return barren_find(survey, rows, n);
}

void barren_pack(const barren_list_t *self, GByteArray *out)
{
    pack_u32(out, (uint32_t)self->n);
    pack_array(out, self->regions, self->n, sizeof *self->regions);
}

static bool is_share(float value)
{
    return value >= 0 && value <= 1;
}

barren_list_t barren_unpack(unpack_t *in)
{
    barren_list_t self = {.n = unpack_u32(in)};
    if (unpack_require(in, self.n <= BARREN_MAX_REGIONS))
        unpack_into(in, self.regions, self.n * sizeof *self.regions);
    for (size_t r = 0; r < self.n && !in->failed; r++) {
        const barren_t *region = &self.regions[r];
        unpack_require(in, region->cause <= BARREN_CHANCE && region->n_members > 0 &&
                               region->n_members <= BARREN_ROWS && region->n_others <= BARREN_ROWS);
        unpack_require(in, is_share(region->share) && is_share(region->correctness) &&
                               is_share(region->chance));
    }
    return in->failed ? (barren_list_t){0} : self;
}
