#include "tests/support/made_up_goal.h"

#include "cartography/base/rng.h"

#include <math.h>

enum {
    BATCH = 25
};

/* The texts lie in the order in which the model would pick them. */
typedef struct {
    const goal_t *goal;
    story_t story;
    rng_t rng;
    size_t n;
    double base, decay; /* text i is a miss with the chance base + 0.6 exp(-i / decay) */
    double bias;        /* of the forecasts */
    uint32_t *rows;
    bool *miss, *answered;
    bool *finds; /* of each answer in turn */
    standing_t standing;
} world_t;

static double chance(const world_t *self, size_t i)
{
    return self->base + (self->decay > 0 ? 0.6 * exp(-(double)i / self->decay) : 0);
}

static void choose_difficulty(world_t *self)
{
    double n = (double)self->n, slack = 1 - self->goal->level;
    bool recall = self->goal->kind == GOAL_RECALL;
    double peak = (recall ? 0.02 : 0.05) + (recall ? 0.1 : 0.25) * rng_uniform(&self->rng);
    double allowed = recall ? 0.6 * peak * slack : slack;
    double spread = rng_uniform(&self->rng);
    self->decay = self->story == STORY_RANDOM ? 0 : peak * n;
    self->base = self->story == STORY_RANDOM   ? (recall ? 0.05 : 0.5)
                 : self->story == STORY_BARELY ? allowed * (1 + spread)
                                               : allowed * 0.5 * spread;
    self->bias = (self->story == STORY_BARELY ? 0.2 : 0.5) + rng_uniform(&self->rng);
}

/* One pool in three has copies, and a few of its texts have very many. */
static void fill(world_t *self)
{
    bool copies = rng_below(&self->rng, 3) == 0;
    for (size_t i = 0; i < self->n; i++) {
        double drawn = pow(1 - rng_uniform(&self->rng), -0.6);
        self->rows[i] = copies ? (uint32_t)MIN(drawn, 100) : 1;
        self->miss[i] = rng_uniform(&self->rng) < chance(self, i);
        self->standing.rows += self->rows[i];
    }
    self->standing.open_rows = self->standing.rows;
    self->standing.open_texts = self->n;
}

static void answer(world_t *self, size_t i)
{
    standing_t *standing = &self->standing;
    self->answered[i] = true;
    self->finds[standing->answers++] = self->miss[i];
    standing->open_rows -= self->rows[i];
    standing->open_texts--;
    standing->found += self->miss[i] ? self->rows[i] : 0;
}

static void forecast(world_t *self)
{
    standing_t *standing = &self->standing;
    double misses = 0, picked = 0;
    for (size_t i = 0, seen = 0; i < self->n; i++) {
        if (!self->answered[i]) {
            misses += chance(self, i) * self->rows[i];
            picked += seen++ < BATCH ? chance(self, i) / BATCH : 0;
        }
    }
    standing->error = self->bias * misses / (double)MAX(standing->open_rows, 1);
    standing->picked_error = picked;
    standing->found_lately = 0;
    for (size_t k = standing->answers - standing->answers / 4; k < standing->answers; k++)
        standing->found_lately += self->finds[k];
}

static void answer_picks(world_t *self)
{
    for (size_t i = 0, picks = 0; i < self->n && picks < BATCH; i++) {
        if (!self->answered[i]) {
            answer(self, i);
            picks++;
        }
    }
}

/* Several draws are out at a time, and misses come back slowly. */
static audit_verdict_t audit(world_t *self, size_t count)
{
    standing_t start = self->standing;
    g_autofree uint32_t *open = g_new(uint32_t, self->n), *rows = g_new(uint32_t, self->n);
    for (uint32_t i = 0, n = 0; i < self->n; i++) {
        open[n] = i;
        rows[n] = self->rows[i];
        n += !self->answered[i];
    }
    g_autofree uint32_t *order = audit_draw(rows, start.open_texts, count, rng_next(&self->rng));
    g_autofree draw_t *draws = g_new0(draw_t, count + 1);
    audit_verdict_t verdict = audit_judge(self->goal, &start, draws, count);
    while (verdict.status == AUDIT_GOES_ON) {
        size_t served =
            MIN(verdict.counted + 1 + MIN(verdict.counted + 5, verdict.remaining) / 2, count);
        for (size_t k = verdict.counted; k < served; k++) {
            size_t i = open[order[k]];
            if (!self->answered[i] && rng_uniform(&self->rng) < (self->miss[i] ? 0.3 : 0.95)) {
                draws[k] = (draw_t){self->miss[i] ? DRAW_MISS : DRAW_FINE, self->rows[i]};
                answer(self, i);
            }
        }
        verdict = audit_judge(self->goal, &start, draws, count);
    }
    self->standing.attempts++;
    self->standing.optimism = verdict.optimism;
    return verdict;
}

static double true_share(const world_t *self)
{
    double open = 0, all = 0;
    for (size_t i = 0; i < self->n; i++) {
        open += self->miss[i] && !self->answered[i] ? self->rows[i] : 0;
        all += self->miss[i] || self->goal->kind == GOAL_ACCURACY ? self->rows[i] : 0;
    }
    return all > 0 ? (all - open) / all : 1;
}

ending_t made_up_goal_run(const goal_t *goal, story_t story, uint64_t seed)
{
    rng_t rng = rng_seeded(seed, "made-up goal");
    size_t n = 1000 + rng_below(&rng, 3000);
    g_autofree uint32_t *rows = g_new(uint32_t, n);
    g_autofree bool *flags = g_new0(bool, 3 * n);
    world_t world = {.goal = goal,
                     .story = story,
                     .rng = rng,
                     .n = n,
                     .rows = rows,
                     .miss = flags,
                     .answered = flags + n,
                     .finds = flags + 2 * n};
    choose_difficulty(&world);
    fill(&world);
    audit_verdict_t verdict = {0};
    while (verdict.status != AUDIT_PASSED) {
        answer_picks(&world);
        forecast(&world);
        goal_plan_t plan = goal_plan(goal, &world.standing);
        if (plan.audit)
            verdict = audit(&world, plan.most_draws);
    }
    return (ending_t){.truth = true_share(&world),
                      .low = verdict.low,
                      .answered = (double)world.standing.answers / (double)n,
                      .attempts = world.standing.attempts};
}
