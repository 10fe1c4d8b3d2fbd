/* Moderation: sentences, each with its harshness score. Commands and the service's job all come
 * here. */
#pragma once

#include "cartography/base/param.h"
#include "cartography/model/moderation.h"
#include "cartography/text/sentences.h"
#include "workers/models/harshness/graded.h"
#include "workers/models/trained.h"

/* threshold and high_is_harsh. */
extern const param_t moderate_params[];

/* Borrows its parts. */
typedef struct {
    const trained_t *trained;
    const graded_t *verdicts; /* these stand in place of the model's scores; may be NULL */
    tone_scale_t scale;
} moderator_t;

/* `params` were checked against moderate_params. Fails for a model of classes. */
int moderator_init(moderator_t *self, const trained_t *trained, const json_t *params, err_t *err);

/* A new array with {text, score, class, flagged} for each sentence. A citation, a formula or a
 * fragment is named so in {passed_over}, has a regular score, and is never flagged. */
json_t *moderate_sentences(const moderator_t *self, const strings_t *sentences, err_t *err);

/* Walks through a text, to tell where its sentences are. Start it as {text}. */
typedef struct {
    const char *text;
    size_t byte;
    json_int_t character, line_breaks;
} text_cursor_t;

/* Adds {line, start, end} for the next sentence. Lines count from 1, and start and end count
 * characters from 0. */
void moderate_locate(json_t *row, text_cursor_t *cursor, sentence_t sentence);

/* All of that for one review. */
json_t *moderate_review(const moderator_t *self, const char *review, err_t *err);
