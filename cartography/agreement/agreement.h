/* How far annotators agree, and what their votes imply. */
#pragma once

#include "cartography/base/base.h"

typedef struct {
    uint32_t item, annotator, value;
} vote_t;

/* Sorted by item. Items, annotators and values are numbered from 0. An annotator votes at most
 * once on an item. */
typedef struct {
    const vote_t *votes;
    size_t n, n_items, n_annotators, n_values;
} votes_t;

/* Krippendorff's alpha: 1 for full agreement, 0 for chance. Values are categories, or with `scores`
 * (one for each value) points on an interval scale. NaN where no item has two votes, or where those
 * that have are all alike. */
double krippendorff_alpha(const votes_t *votes, const double *scores);

/* The same on an ordinal scale: `positions`, one for each value, only put the values in order. */
double ordinal_alpha(const votes_t *votes, const double *positions);

/* Fleiss' kappa on the items that have several votes. Each item weighs the same, so their numbers
 * of votes may differ. NaN where alpha is. */
double fleiss_kappa(const votes_t *votes);

typedef struct {
    uint32_t first, second; /* annotators; the first has the lower number */
    size_t shared;          /* items that both have voted on */
    double agreement;       /* the share of those on which they chose the same */
    double kappa;           /* Cohen's; NaN where both always chose one and the same value */
} annotator_pair_t;

/* Of annotator_pair_t: up to `most` pairs, those that share most items first. Caller frees. */
GArray *annotator_pairs(const votes_t *votes, size_t most);

/* How many items have votes that differ. */
size_t votes_disputed(const votes_t *votes);

typedef struct {
    uint32_t first, second; /* values; the first is the lower */
    size_t items;           /* on which somebody chose the one and somebody the other */
} confusion_t;

/* Of confusion_t: up to `most` pairs of values, the most often confused first. Caller frees. */
GArray *confused_values(const votes_t *votes, size_t most);

typedef struct {
    uint32_t *values; /* of each item: the likeliest, or DAWID_SKENE_TIE */
    double
        *quality; /* of each annotator: the expected share of right votes, where others voted too */
} dawid_skene_t;

#define DAWID_SKENE_TIE UINT32_MAX

/* Dawid and Skene's model, with a confusion matrix for each annotator, fitted by EM from the
 * majority. An item's value is always one that somebody chose. */
dawid_skene_t *dawid_skene_fit(const votes_t *votes);
void dawid_skene_destroy(dawid_skene_t **self_p);

/* The end of the run of votes on the item of vote `first`. */
static inline size_t votes_item_end(const votes_t *votes, size_t first)
{
    size_t end = first;
    while (end < votes->n && votes->votes[end].item == votes->votes[first].item)
        end++;
    return end;
}
