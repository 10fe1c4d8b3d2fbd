#include "sampler/studies/reviews/links/absence.h"

#include "cartography/text/pattern.h"

#include <stdlib.h>

#define AUTHOR "\\p{Lu}[\\pL'’-]+"
#define WORK "(?:paper|work|article|study|report|book|thesis|preprint|publication)"
/* "[3]", "Rao et al.", "Rao and Lind (2019)" or "(Rao, 2019)". */
#define CITED                                                                           \
    "(?:\\[\\w[^\\]]{0,30}\\]|\\(?" AUTHOR "(?: et\\.? al\\b\\.?|(?: (?:and|&) " AUTHOR \
    ")?,? ?\\(?(?:19|20)\\d\\d\\b))"

bool numbering_excludes(const numbering_t *self, const char *number, bool always_shown)
{
    /* "S2" and "B.1" are in a supplement, and a number below the highest was lost on the way. */
    return g_ascii_isdigit(*number) && strtol(number, NULL, 10) > self->highest &&
           !self->unnumbered && (self->any || always_shown);
}

bool document_has_body(const document_t *document)
{
    for (size_t i = 0; i < document->nodes->len; i++) {
        const node_t *node = document_get(document, i);
        if (node->type == NODE_PARAGRAPH &&
            !(node->chapter && node->chapter->type == NODE_ABSTRACT))
            return true;
    }
    return false;
}

bool mention_is_foreign(const char *sentence, size_t start, size_t end)
{
    static GRegex *after, *before;
    return pattern_found(
               &after,
               "^\\)? (?:of|in|from) (?:" CITED "|[Rr]ef(?:erence|\\.)? ?\\[?\\d|"
               "(?:that|their|another|(?:the|your|an?) (?:authors['’] "
               ")?(?:other|cited|original|earlier|previous|prior|(?!\\p{Lu}\\p{Ll}+ed)\\p{Lu}\\S*))"
               "(?: \\S+)? " WORK "\\b|https?:|ar[Xx]iv)",
               sentence + end, strlen(sentence + end)) ||
           pattern_found(&before,
                         "(?:\\(" CITED "(?:,? \\d{4})?[,;]|" CITED
                         "(?: \\(\\d{4})?\\)?['’]s|\\[\\d{1,3},|\\b(?:that|this other) " WORK
                         "['’]s) $",
                         sentence, start);
}
