#include "sampler/studies/reviews/links/places.h"

#include "cartography/text/pattern.h"
#include "sampler/formats/json_figure.h"
#include "sampler/studies/reviews/corpus/words.h"
#include "sampler/studies/reviews/links/linker.h"

enum {
    N_SECTIONS = 9,
    N_LEVELS = 3,
    N_BANDS = 7
};

static const struct {
    const char *name, *heading;
} sections[N_SECTIONS] = {
    {"abstract", "(?i)^abstract"},
    {"introduction", "(?i)introduction|motivation"},
    {"related work", "(?i)related|background|(?:prior|previous) work|literature"},
    {"methods", "(?i)method|approach|materials|model|implementation|protocol"},
    {"experiments", "(?i)experiment|evaluation|setup"},
    {"results", "(?i)result|finding|analysis"},
    {"discussion", "(?i)discussion|limitation"},
    {"conclusion", "(?i)conclu|future work"},
    {"other", ""},
};
static const char *const levels[N_LEVELS] = {"section", "subsection", "deeper"};
static const struct {
    const char *name;
    size_t least;
} bands[N_BANDS] = {{"under 25", 0},     {"25 to 49", 25},    {"50 to 99", 50},
                    {"100 to 149", 100}, {"150 to 199", 150}, {"200 to 299", 200},
                    {"300 or more", 300}};

bool *links_mark_nodes(const version_t *draft)
{
    bool *linked = g_new0(bool, draft->document->nodes->len + 1);
    OWNED(linker) *linker = linker_new(draft->document);
    for (size_t r = 0; r < draft->reviews->len; r++) {
        g_autoptr(GArray) links = linker_find(linker, version_review(draft, r));
        for (size_t i = 0; i < links->len; i++) {
            const link_t *link = &g_array_index(links, link_t, i);
            if (link->node && link->type != LINK_PAGE)
                linked[link->node->index] = true;
        }
    }
    return linked;
}

static size_t section_of(const node_t *node)
{
    static GRegex *patterns[N_SECTIONS];
    if (node->chapter && node->chapter->type == NODE_ABSTRACT)
        return 0;
    const char *heading = node->chapter ? node->chapter->text : "";
    size_t s = 0;
    while (s + 1 < N_SECTIONS &&
           !pattern_found(&patterns[s], sections[s].heading, heading, strlen(heading)))
        s++;
    return s;
}

static size_t level_of(const node_t *node)
{
    size_t level = 0;
    for (const node_t *above = node->section;
         above && above != node->chapter && level + 1 < N_LEVELS; above = above->section)
        level++;
    return level;
}

static size_t band_of(const node_t *node)
{
    OWNED(strings) *words = words_of(node->text);
    size_t band = N_BANDS - 1;
    while (words->n < bands[band].least)
        band--;
    return band;
}

typedef struct {
    json_int_t paragraphs, linked;
} count_t;

static void add_row(json_t *rows, const char *by, const char *group, count_t count)
{
    if (count.paragraphs)
        json_array_append_new(
            rows, json_pack("{s:s, s:s, s:I, s:I, s:o}", "by", by, "group", group, "paragraphs",
                            count.paragraphs, "linked", count.linked, "share",
                            json_figure((double)count.linked / (double)count.paragraphs)));
}

json_t *links_places(const review_corpus_t *corpus)
{
    count_t by_section[N_SECTIONS] = {0}, by_level[N_LEVELS] = {0}, by_band[N_BANDS] = {0};
    bool any = false;
    for (size_t v = 0; v < corpus->versions->len; v = review_corpus_next_paper(corpus, v)) {
        const version_t *draft = review_corpus_get(corpus, v);
        g_autofree bool *linked =
            draft->full_text && draft->reviews->len ? links_mark_nodes(draft) : NULL;
        for (size_t i = 0; linked && i < draft->document->nodes->len; i++) {
            const node_t *node = document_get(draft->document, i);
            if (node->type != NODE_PARAGRAPH || !*node->text)
                continue;
            count_t *counts[] = {&by_section[section_of(node)], &by_level[level_of(node)],
                                 &by_band[band_of(node)]};
            for (size_t c = 0; c < G_N_ELEMENTS(counts); c++) {
                counts[c]->paragraphs++;
                counts[c]->linked += linked[i];
            }
            any |= linked[i];
        }
    }
    json_t *rows = json_array();
    for (size_t s = 0; any && s < N_SECTIONS; s++)
        add_row(rows, "section", sections[s].name, by_section[s]);
    for (size_t l = 0; any && l < N_LEVELS; l++)
        add_row(rows, "level", levels[l], by_level[l]);
    for (size_t b = 0; any && b < N_BANDS; b++)
        add_row(rows, "words", bands[b].name, by_band[b]);
    return rows;
}
