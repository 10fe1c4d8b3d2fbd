/* Anything that trains epoch by epoch: the built-in SGD, or a model in another process. */
#pragma once

#include "cartography/learn/examples.h"
#include "cartography/learn/linear.h"

typedef struct {
    const examples_t *train;
    const examples_t *probe; /* scored after each epoch and never trained on; may be NULL */
    uint32_t epochs;
    uint64_t seed;
    const float *class_weights; /* one for each class, or NULL */
    bool squash_scores;         /* train a linear model for outputs_squash to follow it */
    /* For the built-in learner: larger steps, and a model that is the mean over the later half of
     * the epochs. It predicts better from few labels, but memorizes too soon to make a map. */
    bool averaged;
    bool keep_representations;
    bool keep_model;
} lesson_t;

typedef struct {
    uint32_t epochs, width;
    float *train_outputs; /* epochs x train n x width */
    float *probe_outputs; /* epochs x probe n x width */
    /* After the last epoch, if asked for. NULL where they are the examples' own rows. */
    rows_t *train_representations, *probe_representations;
    linear_t *linear; /* the model, if asked for and linear */
    GBytes *state;    /* the model, if asked for and of another kind: opaque */
} outcome_t;

/* With zeroed outputs of the lesson's shapes. */
outcome_t *outcome_new(const lesson_t *lesson);
void outcome_destroy(outcome_t **self_p);

/* Embed this as the first member of a learner's own struct. */
typedef struct learner learner_t;
struct learner {
    /* May be called from several threads at once. Returns NULL and fills err on failure. */
    outcome_t *(*teach)(const learner_t *self, const lesson_t *lesson, err_t *err);
    /* Writes n x width outputs of a model that `teach` kept as a state. NULL if it keeps none. */
    int (*apply)(const learner_t *self, GBytes *state, const examples_t *examples, uint32_t width,
                 float *outputs, err_t *err);
    void (*free)(learner_t *self); /* NULL for a learner that was never allocated */
    bool reads_texts;              /* needs examples_t.texts */
    uint32_t usual_epochs;         /* for a model that is trained to be used */
};

void learner_destroy(learner_t **self_p);
