/* Newton's method with a line search. The loss is convex, and the prior makes it strictly so. */
#include "cartography/blend/trust.h"

#include "cartography/learn/task.h"

#include <math.h>

enum {
    MOST = TRUST_MAX_MODELS,
    MOST_STEPS = 40,
};

typedef struct {
    float weights[MOST];
    double loss, slopes[MOST], bends[MOST][MOST];
} point_t;

void trust_sum(const witness_t *witnesses, size_t n, const float *weights, size_t first,
               size_t size, float *out)
{
    memset(out, 0, size * sizeof *out);
    for (size_t a = 0; a < n; a++)
        for (size_t c = 0; c < size; c++)
            out[c] += weights[a] * witnesses[a].logits[first + c];
}

static double softplus(double x)
{
    return MAX(x, 0) + log1p(exp(-fabs(x)));
}

static double item_loss(const targets_t *targets, size_t i, const float *logits,
                        const float *chances)
{
    if (targets->classes) {
        uint32_t best = outputs_best(logits, targets->width);
        return (double)logits[best] - logits[targets->classes[i]] - log((double)chances[best]);
    }
    double loss = 0;
    for (size_t c = 0; c < targets->width; c++)
        loss += softplus(targets_value(targets, i, c) > 0 ? -logits[c] : logits[c]);
    return loss;
}

/* Under a softmax only differences count, so each logit is taken from its expected value. */
static void add_item(point_t *point, const targets_t *targets, size_t i, const witness_t *witnesses,
                     size_t n, const float *chances)
{
    size_t first = i * targets->width;
    double means[MOST] = {0}, x[MOST];
    for (size_t a = 0; targets->classes && a < n; a++)
        for (size_t c = 0; c < targets->width; c++)
            means[a] += (double)chances[c] * witnesses[a].logits[first + c];
    for (size_t c = 0; c < targets->width; c++) {
        double miss = chances[c] - targets_value(targets, i, c);
        double bend = targets->classes ? chances[c] : chances[c] * (1 - chances[c]);
        for (size_t a = 0; a < n && fabs(miss) > 1e-6; a++) {
            x[a] = witnesses[a].logits[first + c] - means[a];
            point->slopes[a] += miss * x[a];
            for (size_t b = 0; b <= a; b++)
                point->bends[a][b] += bend * x[a] * x[b];
        }
    }
}

static point_t measure(const targets_t *targets, const witness_t *witnesses, size_t n,
                       const float *weights)
{
    point_t point = {0};
    for (size_t a = 0; a < n; a++) {
        double precision = 1 / (witnesses[a].spread * witnesses[a].spread);
        double off = weights[a] - witnesses[a].usual;
        point.weights[a] = weights[a];
        point.loss += precision * off * off / 2;
        point.slopes[a] = precision * off;
        point.bends[a][a] = precision;
    }
    uint32_t width = targets->width;
    g_autofree float *logits = g_new(float, width), *chances = g_new(float, width);
    for (size_t i = 0; i < targets->n; i++) {
        trust_sum(witnesses, n, weights, i * width, width, logits);
        task_type(targets->task)->activate(logits, width, chances);
        point.loss += item_loss(targets, i, logits, chances);
        add_item(&point, targets, i, witnesses, n, chances);
    }
    return point;
}

/* Gauss-Jordan elimination among the weights that are not held at 0. */
static void solve_step(const point_t *point, const bool *held, size_t n, double *step)
{
    double matrix[MOST][MOST];
    for (size_t a = 0; a < n; a++) {
        step[a] = held[a] ? 0 : -point->slopes[a];
        for (size_t b = 0; b < n; b++)
            matrix[a][b] = held[a] || held[b] ? a == b : point->bends[MAX(a, b)][MIN(a, b)];
    }
    for (size_t pivot = 0; pivot < n; pivot++) {
        for (size_t a = 0; a < n; a++) {
            double factor = a == pivot ? 0 : matrix[a][pivot] / matrix[pivot][pivot];
            for (size_t b = 0; b < n; b++)
                matrix[a][b] -= factor * matrix[pivot][b];
            step[a] -= factor * step[pivot];
        }
    }
    for (size_t a = 0; a < n; a++)
        step[a] /= matrix[a][a];
}

/* Returns the fall of the loss that its slope promises. */
static double find_step(const point_t *point, const witness_t *witnesses, size_t n, double *step)
{
    bool held[MOST] = {0};
    for (size_t pass = 0; pass < n; pass++) {
        solve_step(point, held, n, step);
        for (size_t a = 0; a < n; a++)
            held[a] |= !witnesses[a].any_sign && point->weights[a] == 0 &&
                       (pass ? step[a] < 0 : point->slopes[a] > 0);
    }
    solve_step(point, held, n, step);
    double fall = 0;
    for (size_t a = 0; a < n; a++)
        fall -= step[a] * point->slopes[a];
    return fall;
}

void trust_weigh(const targets_t *targets, const witness_t *witnesses, size_t n, float *weights)
{
    g_assert(n <= MOST);
    for (size_t a = 0; a < n; a++)
        weights[a] = (float)witnesses[a].usual;
    point_t best = measure(targets, witnesses, n, weights);
    double step[MOST], length = 1;
    for (int tries = 0; tries < MOST_STEPS && find_step(&best, witnesses, n, step) > 0.01;
         tries++) {
        for (size_t a = 0; a < n; a++) {
            float moved = best.weights[a] + (float)(length * step[a]);
            weights[a] = witnesses[a].any_sign ? moved : MAX(moved, 0);
        }
        point_t next = measure(targets, witnesses, n, weights);
        length = next.loss < best.loss ? MIN(2 * length, 1) : length / 4;
        if (next.loss < best.loss)
            best = next;
    }
    memcpy(weights, best.weights, n * sizeof *weights);
}
