/* A quotation is compared word by word with each place where one of its rarest words occurs. */
#include "sampler/studies/reviews/corpus/words.h"
#include "sampler/studies/reviews/links/finders.h"

#include <xxhash.h>

enum {
    MOST_WORDS = 40, /* of a quotation, to compare */
    ANCHORS = 3,
    MOST_PLACES = 300, /* of an anchor */
    SLACK = 3,         /* words that the paper may have beyond the quotation's */
    FEWEST_TO_DIFFER = 4,
    MOST_TARGETS = 2, /* words that occur in more nodes are a term, not a quotation */
};

static const double least_share = 0.7;

typedef struct {
    uint64_t hash;
    const node_t *node;
    const char *target;
} paper_word_t;

struct quotes {
    GArray *words;
    GHashTable *places; /* from a word to an array of its positions */
};

static void add_words(quotes_t *self, const char *text, const node_t *node, const char *target)
{
    OWNED(strings) *words = words_of(text);
    for (size_t i = 0; i < words->n; i++) {
        const char *word = strings_get(words, i);
        GArray *places = g_hash_table_lookup(self->places, word);
        if (!places) {
            places = g_array_new(false, false, sizeof(unsigned));
            g_hash_table_insert(self->places, g_strdup(word), places);
        }
        g_array_append_val(places, self->words->len);
        g_array_append_vals(self->words,
                            &(paper_word_t){XXH3_64bits(word, strlen(word)), node, target}, 1);
    }
}

quotes_t *quotes_new(const document_t *document)
{
    quotes_t *self = g_new(quotes_t, 1);
    self->words = g_array_new(false, false, sizeof(paper_word_t));
    self->places =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < document->nodes->len; i++) {
        const node_t *node = document_get(document, i);
        for (size_t s = 0; node->type != NODE_REFERENCE && s < node->sentences->len; s++) {
            g_autofree char *text = passage_text(passages_get(node->sentences, s), node->text);
            add_words(self, text, node, passages_get(node->sentences, s)->id);
        }
        if (node->type != NODE_MEDIA && node_meta(node, "caption"))
            add_words(self, node_meta(node, "caption"), node, node->id);
    }
    return self;
}

void quotes_destroy(quotes_t **self_p)
{
    quotes_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_array_unref(self->words);
    g_hash_table_unref(self->places);
    g_free(self);
}

typedef struct {
    size_t n;
    uint64_t hashes[MOST_WORDS];
    const GArray *places[MOST_WORDS];
} quotation_t;

/* How many of the quotation's words the paper has in order, with word `anchor` at `place`. All of
 * them in a row count for one more. */
static size_t agreement(const quotes_t *self, const quotation_t *quotation, size_t anchor,
                        size_t place)
{
    const paper_word_t *words = (const paper_word_t *)self->words->data;
    size_t common[MOST_WORDS + 1] = {0}, in_place = 0;
    size_t end = MIN(place + quotation->n - anchor + SLACK, self->words->len);
    for (size_t at = place - MIN(place, anchor + SLACK); at < end; at++)
        for (size_t i = 0, diagonal = 0; i < quotation->n && words[at].node == words[place].node;
             i++) {
            bool same = words[at].hash == quotation->hashes[i];
            size_t above = common[i + 1];
            common[i + 1] = same ? diagonal + 1 : MAX(above, common[i]);
            diagonal = above;
            in_place += same && at + anchor == place + i;
        }
    return common[quotation->n] + (in_place == quotation->n);
}

/* Takes the rarest word that is left, or returns n. */
static size_t next_anchor(const quotation_t *quotation, uint64_t *taken)
{
    size_t best = quotation->n;
    for (size_t i = 0; i < quotation->n; i++)
        if (quotation->places[i] && !(*taken >> i & 1) &&
            (best == quotation->n || quotation->places[i]->len < quotation->places[best]->len))
            best = i;
    *taken |= (uint64_t)1 << best;
    return best;
}

/* The best places so far, in different nodes. */
typedef struct {
    size_t agreement, n;
    const paper_word_t *words[MOST_TARGETS + 1];
} best_places_t;

static void consider(best_places_t *best, size_t agreed, const paper_word_t *word)
{
    if (agreed > best->agreement)
        *best = (best_places_t){agreed};
    for (size_t i = 0; i < best->n; i++)
        if (best->words[i]->node == word->node)
            return;
    if (agreed == best->agreement && best->n <= MOST_TARGETS)
        best->words[best->n++] = word;
}

static best_places_t locate(const quotes_t *self, const strings_t *words)
{
    quotation_t quotation = {MIN(words->n, MOST_WORDS)};
    for (size_t i = 0; i < quotation.n; i++) {
        quotation.hashes[i] = XXH3_64bits(strings_get(words, i), strings_length(words, i));
        quotation.places[i] = g_hash_table_lookup(self->places, strings_get(words, i));
    }
    best_places_t best = {
        quotation.n < FEWEST_TO_DIFFER
            ? quotation.n + 1
            : MAX((size_t)(least_share * (double)quotation.n + 0.999), FEWEST_TO_DIFFER)};
    uint64_t taken = 0;
    for (size_t tried = 0, anchor;
         tried < ANCHORS && (anchor = next_anchor(&quotation, &taken)) < quotation.n; tried++)
        for (size_t i = 0; i < MIN(quotation.places[anchor]->len, MOST_PLACES); i++) {
            size_t place = g_array_index(quotation.places[anchor], unsigned, i);
            consider(&best, agreement(self, &quotation, anchor, place),
                     &g_array_index(self->words, paper_word_t, place));
        }
    return best;
}

/* Of a quotation with gaps, the longest part. */
static strings_t *longest_part(const char *quotation)
{
    static GRegex *cache;
    g_auto(GStrv) parts =
        g_regex_split(scan_pattern(&cache, "…|\\.\\s?\\.\\.?|\\[[^]]*\\]?"), quotation, 0);
    strings_t *longest = strings_new();
    for (char **part = parts; *part; part++) {
        strings_t *words = words_of(*part);
        if (words->n > longest->n) {
            strings_destroy(&longest);
            longest = g_steal_pointer(&words);
        }
        strings_destroy(&words);
    }
    return longest;
}

/* Whether the words before a quotation offer it as better wording. */
static bool is_proposal(const char *text, int start)
{
    static GRegex *cache;
    const GRegex *pattern = scan_pattern(
        &cache, "\\b(?:(?:should|could|must) (?:be|read|say)|how about|maybe|but|say(?:ing)? just|"
                "(?:replaced?|substituted?) (?:by|with|for)|changed? (?:it )?to)[\\s:]*$");
    return g_regex_match_full(pattern, text, start, 0, 0, NULL, NULL);
}

/* A section's name or "Table 2" in quotation marks is a mention of that part. */
static bool names_part(const scan_t *scan, int start, int end)
{
    enum {
        MARKS = 8 /* bytes */
    };
    for (size_t i = 0; i < scan->links->len; i++) {
        const link_t *link = &g_array_index(scan->links, link_t, i);
        size_t offset = scan->sentence->start;
        if (link->start >= offset + (size_t)start && link->end <= offset + (size_t)end &&
            link->end - link->start + MARKS >= (size_t)(end - start))
            return true;
    }
    return false;
}

static void add_quotation(const quotes_t *self, const scan_t *scan, const char *quotation,
                          int start, int end)
{
    OWNED(strings) *words = longest_part(quotation);
    best_places_t best = locate(self, words);
    bool brief = words->n < FEWEST_TO_DIFFER;
    if (best.n && !brief)
        scan_drop(scan, LINK_SECTION_NAME, (size_t)start, (size_t)end);
    for (size_t i = 0; best.n <= MIN(words->n, MOST_TARGETS) && i < best.n; i++)
        if (!brief || best.words[i]->node->sentences->len)
            scan_add(scan, LINK_QUOTE, (size_t)start, (size_t)end, best.words[i]->node,
                     best.words[i]->target);
    /* Without an opening mark, it may be no quotation at all. */
    if (!best.n && !brief && !g_str_has_prefix(scan->text + start, quotation))
        scan_add(scan, LINK_QUOTE, (size_t)start, (size_t)end, NULL, NULL);
}

void quotes_find(const quotes_t *self, const scan_t *scan)
{
    /* A quotation of several sentences is open at the end of its first, and at the start of its
     * last. */
    static GRegex *cache;
    const GRegex *pattern =
        scan_pattern(&cache, "(?|^([^“”\"]++)[”\"]\\W*$|"
                             "(?:[“„«]|``|(?<!\\w)[\"”])([^“”\"»]++)(?:[“”\"»]|$)|"
                             "(?<!\\w)[‘’'`]((?:[^‘’']|(?<=\\w)[’'](?=\\w))++)[’'])");
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(pattern, scan->text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start, end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        g_autofree char *quotation = g_match_info_fetch(match, 1);
        if (!is_proposal(scan->text, start) && !names_part(scan, start, end))
            add_quotation(self, scan, quotation, start, end);
    }
}
