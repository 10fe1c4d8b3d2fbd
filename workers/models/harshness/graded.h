/* Sentences with a harshness score from -1, most harsh, to 1: the examples that come with cartal,
 * and a chair's verdicts. */
#pragma once

#include "cartography/base/strings.h"

typedef struct {
    strings_t *texts;
    GArray *scores;      /* of float */
    GHashTable *by_text; /* from a text's fingerprint to one past its index */
} graded_t;

graded_t *graded_new(void);
/* Those of examples.tsv, which are model-written and model-labelled. */
graded_t *graded_examples(void);
void graded_destroy(graded_t **self_p);

/* A text that came before takes the later score. */
void graded_add(graded_t *self, const char *text, float score);
/* The score of this text, or NULL. `self` may be NULL. */
const float *graded_find(const graded_t *self, const char *text);
