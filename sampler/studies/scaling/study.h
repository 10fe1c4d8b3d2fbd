/* A best-worst study in memory: judgments, with the names behind their numbers. */
#pragma once

#include "cartography/base/strings.h"
#include "cartography/bws/judgments.h"
#include "sampler/formats/items.h"

typedef struct {
    strings_t *items;      /* each item's name: its id, or else its text */
    GPtrArray *texts;      /* for each item; NULL where only the name is known */
    strings_t *annotators; /* "" where a file names none */
    GArray *judgments;     /* of bws_judgment_t */
    strings_t *tuple_ids;  /* for each judgment; "" where its tuple has none */
    GHashTable *item_numbers, *annotator_numbers;
} study_t;

study_t *study_new(void);
void study_destroy(study_t **self_p);

/* Each gives the number of that name, which it adds if it is new. `text` may be NULL or "". */
uint32_t study_add_item(study_t *self, const char *name, const char *text);
uint32_t study_add_annotator(study_t *self, const char *name);
void study_add_judgment(study_t *self, const bws_judgment_t *judgment, const char *tuple_id);
/* The item's number, or -1. */
int64_t study_find_item(const study_t *self, const char *name);
/* The same for a row of a file: by its id, or else by its text. */
int64_t study_match_item(const study_t *self, const item_t *item);

/* The item's text where that is known, and else its name. */
const char *study_text(const study_t *self, size_t item);
/* Valid until the study changes. */
bws_judgments_t study_judgments(const study_t *self);
