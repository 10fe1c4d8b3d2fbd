#include "sampler/studies/reviews/links/finders.h"

#include <stdlib.h>

enum {
    FARTHEST = 2000 /* nodes to look at, from a section's heading on */
};

/* From 1, or from the end where negative. */
static long place_of(const char *word)
{
    static const char *const ordinals[] = {"first", "second",  "third",  "fourth", "fifth",
                                           "sixth", "seventh", "eighth", "ninth",  "tenth"};
    for (size_t i = 0; i < G_N_ELEMENTS(ordinals); i++)
        if (g_ascii_strcasecmp(word, ordinals[i]) == 0)
            return (long)i + 1;
    if (g_ascii_isdigit(*word))
        return strtol(word, NULL, 10);
    return strcasestr(word, "opening") ? 1 : strlen(word) > strlen("closing") ? -2 : -1;
}

/* A NULL section is the paper's body. */
static const node_t *paragraph_in(const document_t *document, const node_t *section, long place)
{
    g_autoptr(GPtrArray) paragraphs = g_ptr_array_new();
    size_t start = section ? section->index + 1 : 0;
    for (size_t i = start; i < MIN(document->nodes->len, start + FARTHEST); i++) {
        node_t *node = document_get(document, i);
        if (section && (!node->parent || node->parent->index < section->index))
            break;
        bool in_abstract = node->chapter && node->chapter->type == NODE_ABSTRACT;
        if (node->type == NODE_PARAGRAPH && (section || !in_abstract))
            g_ptr_array_add(paragraphs, node);
    }
    long index = place > 0 ? place - 1 : (long)paragraphs->len + place;
    return index >= 0 && index < (long)paragraphs->len ? paragraphs->pdata[index] : NULL;
}

void paragraphs_find(const document_t *document, const node_t *context, const scan_t *scan)
{
    static GRegex *cache;
    const GRegex *pattern = scan_pattern(
        &cache, "\\b(?|((?:second|next)[ -](?:to[ -])?last|penultimate|first|second|third|fourth|"
                "fifth|sixth|seventh|eighth|ninth|tenth|opening|last|final|closing|"
                "\\d\\d?(?=\\s?(?:st|nd|rd|th)))(?:\\s?(?:st|nd|rd|th))?\\s+para(?:graph)?\\b|"
                "para(?:graph)?\\.?\\s*#?(\\d\\d?)\\b)");
    const link_t *named =
        scan_find(scan, LINK_SECTION_NAME) ?: scan_find(scan, LINK_SECTION_NUMBER);
    const node_t *section = named ? named->node : context;
    /* "Page 3, second paragraph" counts from the top of a page. */
    bool countable = named ? section && node_is_section(section) : !scan_find(scan, LINK_PAGE);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(pattern, scan->text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start, end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        g_autofree char *word = g_match_info_fetch(match, 1);
        long place = place_of(word);
        /* The paper's last paragraph is about funding or data, and not the one that is meant. */
        const node_t *node =
            countable && (section || place > 0) ? paragraph_in(document, section, place) : NULL;
        scan_add(scan, LINK_PARAGRAPH, (size_t)start, (size_t)end, node, NULL);
    }
}
