#include "cartography/round/gauge.h"

#include "cartography/base/rng.h"
#include "cartography/learn/data_map.h"
#include "cartography/learn/out_of_fold.h"
#include "cartography/learn/outputs.h"
#include "cartography/learn/sgd.h"
#include "cartography/stats/describe.h"

#include <math.h>

/* Packed with the count of readings. Gauges stored without it are `by_place`. */
#define BY_NAME (1u << 31)

enum {
    FOLDS = 4,
    FEWEST_SHARED = 20,
};

void gauge_clear(gauge_t *self)
{
    g_free(self->readings);
    *self = (gauge_t){0};
}

float gauge_accuracy(const examples_t *labeled, uint32_t epochs, uint64_t seed)
{
    err_t unused;
    OWNED(out_of_fold) *folds =
        out_of_fold_new(&sgd_learner, labeled, NULL, FOLDS, epochs, seed, &unused);
    const float *last = folds->held_out + (epochs - 1) * folds->n_labeled * folds->width;
    OWNED(data_map) *map = data_map_new(labeled->targets, last, 1, &(region_bounds_t){0});
    double right = 0;
    for (size_t i = 0; i < map->n; i++)
        right += map->points[i].correctness;
    return (float)(right / (double)map->n);
}

static uint64_t name_of(const strings_t *classes, uint32_t c)
{
    return classes && c < classes->n ? rng_seeded(0, strings_get(classes, c)).state : rng_mix(0, c);
}

static uint32_t answer_of(task_t task, const strings_t *classes, const float *outputs,
                          uint32_t width)
{
    if (task == TASK_CLASSIFY)
        return (uint32_t)name_of(classes, outputs_best(outputs, width));
    uint64_t hash = 0;
    for (uint32_t c = 0; task == TASK_MULTILABEL && c < width; c++)
        hash += outputs[c] > 0 ? name_of(classes, c) : 0;
    return (uint32_t)hash;
}

gauge_t gauge_read(const linear_t *model, task_t task, const strings_t *classes,
                   const examples_t *stop_set)
{
    gauge_t self = {.n = stop_set->rows->n, .readings = g_new(reading_t, stop_set->rows->n)};
    if (self.n == 0)
        return self;
    g_autofree float *outputs = g_new(float, self.n * model->width);
    linear_apply(model, stop_set->rows, outputs);
    for (size_t i = 0; i < self.n; i++) {
        const float *own = outputs + i * model->width;
        self.readings[i] = (reading_t){rng_mix(GAUGE_SEED, stop_set->fingerprints[i]),
                                       answer_of(task, classes, own, model->width), own[0]};
    }
    return self;
}

void gauge_merge(gauge_t *self, const gauge_t *other, size_t most)
{
    size_t n = MIN(most, self->n + other->n);
    reading_t *merged = g_new(reading_t, n);
    for (size_t a = 0, b = 0; a + b < n;) {
        bool own =
            b == other->n || (a < self->n && self->readings[a].draw < other->readings[b].draw);
        merged[a + b] = own ? self->readings[a] : other->readings[b];
        a += own, b += !own;
    }
    g_free(self->readings);
    self->readings = merged;
    self->n = n;
}

static double kappa(const double *x, const double *y, size_t n)
{
    double observed = 0, by_chance = 0;
    for (size_t i = 0; i < n; i++) {
        observed += x[i] == y[i];
        for (size_t j = 0; j < n; j++)
            by_chance += x[i] == y[j];
    }
    by_chance /= (double)n;
    return (observed - by_chance) / ((double)n - by_chance);
}

static double value_of(const reading_t *reading, task_t task)
{
    return task == TASK_REGRESS ? (double)reading->score : (double)reading->answer;
}

double gauge_stability(const gauge_t *before, const gauge_t *now, task_t task)
{
    g_autofree double *x = g_new(double, now->n), *y = g_new(double, now->n);
    size_t shared = 0;
    for (size_t a = 0, b = 0; b < now->n; b++) {
        while (a < before->n && before->readings[a].draw < now->readings[b].draw)
            a++;
        if (a < before->n && before->readings[a].draw == now->readings[b].draw) {
            x[shared] = value_of(&before->readings[a], task);
            y[shared++] = value_of(&now->readings[b], task);
        }
    }
    if (shared < FEWEST_SHARED || (task != TASK_REGRESS && before->by_place != now->by_place))
        return NAN;
    size_t changed = 0;
    for (size_t i = 0; i < shared; i++)
        changed += x[i] != y[i];
    if (changed == 0) /* both measures divide by zero where all predictions are the same */
        return 1;
    return task == TASK_REGRESS ? stats_pearson(x, y, shared) : kappa(x, y, shared);
}

bool gauge_varies(const gauge_t *self, task_t task)
{
    for (size_t i = 1; i < self->n; i++)
        if (value_of(&self->readings[i], task) != value_of(&self->readings[0], task))
            return true;
    return false;
}

void gauge_pack(const gauge_t *self, GByteArray *out)
{
    pack_array(out, &self->accuracy, 1, sizeof self->accuracy);
    pack_u32(out, (uint32_t)self->n | (self->by_place ? 0 : BY_NAME));
    pack_array(out, self->readings, self->n, sizeof *self->readings);
}

gauge_t gauge_unpack(unpack_t *in)
{
    gauge_t self = {0};
    unpack_into(in, &self.accuracy, sizeof self.accuracy);
    uint32_t count = unpack_u32(in);
    self.n = count & ~BY_NAME;
    self.by_place = !(count & BY_NAME);
    unpack_require(in, self.n <= GAUGE_ROWS);
    self.readings = unpack_array(in, self.n, sizeof *self.readings);
    if (in->failed)
        gauge_clear(&self);
    return self;
}
