/* Recommendations in words, as numbers. Three vocabularies share "reject", which is 0:
 *
 *   F1000        approve with reservations 1, approve 2
 *   journals     major revision 1, minor revision 2, accept 3
 *   conferences  strong reject -1, weak reject 1, borderline 1.5, weak accept 2, strong accept 4 */
#pragma once

enum {
    VERDICT_APPROVE = 2, /* the top of F1000's scale */
    VERDICT_ACCEPT = 3
};

typedef struct {
    double score;
    double top;            /* the scale that it belongs to reaches at least this */
    const char *spellings; /* each between spaces */
} verdict_t;

/* Whatever its letter case and punctuation; or NULL. */
const verdict_t *verdict_find(const char *text);
