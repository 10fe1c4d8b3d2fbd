/* What depends on the kind of label: how labels are checked, merged, trained on and scored.
 * Each kind is one file, task_NAME.c. Code elsewhere asks its description. */
#pragma once

#include "cartography/learn/targets.h"

#define TASK_CHOICES "classify|multilabel|regress"

/* The decision that a model is least sure of. */
typedef struct {
    /* Classes: the best and the second best. Several labels: twice the class nearest to its
     * threshold. Scores: 0. */
    uint32_t first, second;
    float margin; /* in logits, at least 0; always 0 for a score */
} contest_t;

/* How a model did on one labeled item. */
typedef struct {
    double probability; /* of the label. In all tasks, one half divides right from wrong. */
    double margin;      /* positive where it is right */
    bool correct;
} grade_t;

/* `outputs` are a model's for one item, and `activated` is what `activate` makes of them. */
typedef struct {
    const char *name;

    /* Checking. */
    bool has_classes; /* otherwise a label is one number */
    bool several;     /* a label has any number of classes, and not exactly one */

    /* Merging. Writes what the n votes at `group` agree on as item `to`. False for a tie. */
    bool (*merge)(const targets_t *votes, const uint32_t *group, size_t n, targets_t *out,
                  size_t to);

    /* Training. `out` may be `outputs`. */
    void (*activate)(const float *outputs, uint32_t width, float *out);
    /* Turns `activated` into minus the loss's gradient. `class_weights` may be NULL. */
    void (*pull)(const targets_t *targets, size_t i, const float *class_weights, float *activated);
    /* The weight that makes up for the rarity of a class that `count` of n items have. */
    float (*balance)(float count, float n, uint32_t width);

    /* Scoring. Writes the predicted label as item `to`, and returns its chance of being right as
     * the model sees it: that of the least sure decision. NaN for a score. */
    float (*decide)(const float *activated, targets_t *out, size_t to);
    contest_t (*contest)(const float *outputs, uint32_t width);
    /* A score is right within `tolerance`. */
    grade_t (*judge)(const targets_t *targets, size_t i, const float *outputs,
                     const float *activated, double tolerance);
} task_type_t;

extern const task_type_t task_classify, task_multilabel, task_regress;

static inline const task_type_t *task_type(task_t task)
{
    return (const task_type_t *const[]){&task_classify, &task_multilabel, &task_regress}[task];
}

static inline const char *task_name(task_t task)
{
    return task_type(task)->name;
}

/* TASK_CLASSIFY for a name that is not among TASK_CHOICES. */
task_t task_parse(const char *name);
/* A finite weight for each class that makes up for its rarity, or NULL for scores. Caller frees. */
float *targets_balance(const targets_t *self);

/* The first of the largest. */
static inline uint32_t outputs_best(const float *outputs, uint32_t width)
{
    uint32_t best = 0;
    for (uint32_t k = 1; k < width; k++)
        if (outputs[k] > outputs[best])
            best = k;
    return best;
}
