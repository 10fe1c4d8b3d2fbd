#include "sampler/studies/reviews/links/absence.h"
#include "sampler/studies/reviews/links/finders.h"

#include <math.h>
#include <stdlib.h>

enum {
    LONGEST_RANGE = 30,
    LINE_SLACK = 3 /* NLPeer could not place every printed line in the text */
};

#define NUMBER "(?:(?-i:[A-H]\\.?|S)?\\d{1,4}(?:\\.\\d{1,2})*|(?-i:[IVX]{1,5})\\b)"
#define PANELS "(?:\\(?[a-h](?:[-,][a-h])*\\)?(?![a-z]))?"
#define JOINT "\\)?\\s*(?:,?\\s*(?:and|or|&|\\+)|to|[-–—,/])\\s*\\(?"

/* Each keyword, with how it is spelled out in a caption. */
static const struct {
    const char *start, *kind;
    link_type_t type;
} keywords[] = {
    {"fig", "figure", LINK_FIGURE},
    {"tab", "table", LINK_TABLE},
    {"box", "box", LINK_BOX},
    {"alg", "algorithm", LINK_BOX},
    {"list", "listing", LINK_BOX},
    {"eq", "formula", LINK_FORMULA},
    {"form", "formula", LINK_FORMULA},
    {"ref", "reference", LINK_REFERENCE},
    {"cit", "reference", LINK_REFERENCE},
    {"s", "section", LINK_SECTION_NUMBER},
    {"§", "section", LINK_SECTION_NUMBER},
    {"pan", "panel", LINK_BOX},
    {"p", "page", LINK_PAGE},
    {"l", "line", LINK_LINE},
};

/* Groups: 1 says that it is supplementary, 2 is the keyword and 3 the numbers. */
static const GRegex *mention_pattern(void)
{
    static GRegex *cache;
    return scan_pattern(
        &cache, "(?<![\\w.'’/])(supp(?:l|lement(?:al|ary)?)?\\.?\\s+|extended data\\s+)?"
                "(fig(?:ure)?s?|tab(?:le)?s?|box(?:es)?|alg(?:orithm)?s?|listings?|"
                "eq(?:n|uation)?s?|formula[se]?|ref(?:erence)?s?|citations?|"
                "(?:sub-?)?sec(?:t|tion)?s?|§|panels?|pages?|pg|pp|p(?=\\.|\\s?\\d+[,:])|"
                "lines?|ll|l(?=\\.|\\d\\d))\\.?\\s*(?:#|no\\.|number)?\\s*[(\\[]?\\s*"
                "(" NUMBER PANELS "(?:" JOINT NUMBER PANELS ")*)(?![\\d%]|\\s?(?:st|nd|rd|th)\\b)");
}

typedef struct {
    const node_t *node;
    const char *target;
} place_t;

struct numbered {
    GHashTable *places; /* from a key such as "figure 2" */
    GPtrArray *figures, *tables;
    GHashTable *numberings; /* from a kind, such as "figure" */
    bool has_body;
};

static size_t keyword_of(const char *word)
{
    g_autofree char *folded = g_utf8_casefold(word, -1);
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(keywords) && !g_str_has_prefix(folded, keywords[i].start))
        i++;
    return i;
}

/* Roman numerals become digits, so that "Table II" is also "Table 2". */
static char *key_of(const char *kind, const char *number)
{
    static const int values[] = {['I'] = 1, ['V'] = 5, ['X'] = 10};
    if (!*number || number[strspn(number, "IVX")])
        return g_strdup_printf("%s %s", kind, number + strspn(number, "0"));
    int sum = 0;
    for (const unsigned char *at = (const unsigned char *)number; *at; at++)
        sum += values[*at] < values[at[1]] ? -values[*at] : values[*at];
    return g_strdup_printf("%s %d", kind, sum);
}

static numbering_t *numbering_of(numbered_t *self, const char *kind)
{
    if (!g_hash_table_contains(self->numberings, kind))
        g_hash_table_insert(self->numberings, (char *)kind, g_new0(numbering_t, 1));
    return g_hash_table_lookup(self->numberings, kind);
}

static void raise_highest(numbered_t *self, const char *kind, const char *number)
{
    g_autofree char *key = key_of("", number);
    numbering_t *numbering = numbering_of(self, kind);
    numbering->highest = MAX(numbering->highest, strtol(key, NULL, 10));
}

static void remember(numbered_t *self, const char *kind, const char *number, place_t place)
{
    g_autofree char *key = key_of(kind, number);
    raise_highest(self, kind, number);
    numbering_of(self, kind)->any = true;
    if (g_hash_table_contains(self->places, key))
        return;
    g_hash_table_insert(self->places, g_steal_pointer(&key), g_memdup2(&place, sizeof place));
    if (g_str_equal(kind, "figure") || g_str_equal(kind, "table"))
        g_ptr_array_add(*kind == 'f' ? self->figures : self->tables, (void *)place.node);
}

static void remember_count(numbered_t *self, const char *kind, double number, place_t place)
{
    g_autofree char *digits = g_strdup_printf("%.0f", number);
    remember(self, kind, digits, place);
}

static char *first_number(const char *text)
{
    static GRegex *cache;
    g_autoptr(GMatchInfo) match = NULL;
    return text && g_regex_match(scan_pattern(&cache, "\\b" NUMBER), text, 0, &match)
               ? g_match_info_fetch(match, 0)
               : NULL;
}

/* By the words that start its label or its caption, and failing those by its bare label. */
static void remember_float(numbered_t *self, const node_t *node)
{
    const char *const texts[] = {node->text, node_meta(node, "caption") ?: ""};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(mention_pattern(), texts[i], G_REGEX_MATCH_ANCHORED, &match))
            continue;
        g_autofree char *extra = g_match_info_fetch(match, 1), *word = g_match_info_fetch(match, 2);
        g_autofree char *list = g_match_info_fetch(match, 3), *number = first_number(list);
        g_autofree char *name = g_strconcat(*extra && *list != 'S' ? "S" : "", number, NULL);
        remember(self, keywords[keyword_of(word)].kind, name, (place_t){node});
        return;
    }
    g_autofree char *number = first_number(node_meta(node, "label") ?: node->text);
    if (number)
        remember(self, node_type_name(node->type), number, (place_t){node});
    else
        numbering_of(self, node_type_name(node->type))->unnumbered = true;
}

/* What the paper's text refers to is there, whether or not the parser kept it. */
static void remember_mentions(numbered_t *self, const node_t *node)
{
    for (size_t s = 0; s < node->sentences->len; s++) {
        g_autofree char *text = scan_text(node->text, passages_get(node->sentences, s));
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match(mention_pattern(), text, 0, &match);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
            g_autofree char *word = g_match_info_fetch(match, 2),
                            *list = g_match_info_fetch(match, 3);
            g_auto(GStrv) numbers = g_strsplit_set(list, " ,-/&()\xe2\x80\x93", -1);
            link_type_t type = keywords[keyword_of(word)].type;
            for (char **number = numbers; *number && type != LINK_LINE && type != LINK_PAGE;
                 number++)
                raise_highest(self, keywords[keyword_of(word)].kind, *number);
        }
    }
}

static double meta_number(const passage_t *span, const char *key)
{
    return score_parse(json_object_get(span->meta, key));
}

static void remember_layout(numbered_t *self, const node_t *node)
{
    for (size_t i = 0; i < node->spans->len; i++) {
        const passage_t *span = passages_get(node->spans, i);
        if (!isnan(meta_number(span, "line")))
            remember_count(self, "line", meta_number(span, "line"), (place_t){node, span->id});
        if (!isnan(meta_number(span, "page")))
            remember_count(self, "page", meta_number(span, "page"), (place_t){node});
    }
}

/* The lines between a paragraph's first and last that were not placed one by one. */
static void remember_line_ranges(numbered_t *self, const node_t *node)
{
    for (size_t i = 0; node->type == NODE_PARAGRAPH && i < node->spans->len; i++) {
        double first = meta_number(passages_get(node->spans, i), "line_start");
        double last = meta_number(passages_get(node->spans, i), "line_end");
        for (unsigned n = 0; n < 2 * LONGEST_RANGE && first + n <= last; n++)
            remember_count(self, "line", first + n, (place_t){node});
    }
}

numbered_t *numbered_new(const document_t *document)
{
    numbered_t *self = g_new(numbered_t, 1);
    self->places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    self->figures = g_ptr_array_new();
    self->tables = g_ptr_array_new();
    self->numberings = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    self->has_body = document_has_body(document);
    unsigned references = 0;
    for (size_t i = 0; i < document->nodes->len; i++) {
        const node_t *node = document_get(document, i);
        g_autofree char *label = first_number(node_meta(node, "label"));
        const char *opening = strrchr(node->text, '(');
        if (node->type == NODE_FORMULA && !label && g_str_has_suffix(node->text, ")"))
            label = first_number(opening);
        if (node->type == NODE_REFERENCE && !label) {
            long leading = strtol(node->text, NULL, 10);
            label =
                g_strdup_printf("%ld", leading > 0 && leading < 1000 ? leading : references + 1L);
        }
        references += node->type == NODE_REFERENCE;
        if (node->type == NODE_FIGURE || node->type == NODE_TABLE)
            remember_float(self, node);
        else if (label && (node->type == NODE_FORMULA || node->type == NODE_REFERENCE))
            remember(self, node->type == NODE_FORMULA ? "formula" : "reference", label,
                     (place_t){node});
        else if (node->type == NODE_HEADING && node_meta(node, "section"))
            remember(self, "section", node_meta(node, "section"), (place_t){node});
        remember_layout(self, node);
        remember_mentions(self, node);
    }
    for (size_t i = 0; i < document->nodes->len; i++)
        remember_line_ranges(self, document_get(document, i));
    return self;
}

void numbered_destroy(numbered_t **self_p)
{
    numbered_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_hash_table_unref(self->places);
    g_hash_table_unref(self->numberings);
    g_ptr_array_unref(self->figures);
    g_ptr_array_unref(self->tables);
    g_free(self);
}

typedef struct {
    const numbered_t *index;
    const scan_t *scan;
    size_t keyword;
    bool supplementary;
    int start, end;
} mention_t;

static bool is_known_absent(const mention_t *self, const char *number)
{
    link_type_t type = keywords[self->keyword].type;
    const numbering_t *numbering =
        g_hash_table_lookup(self->index->numberings, keywords[self->keyword].kind);
    g_autofree char *key = key_of("", number);
    return self->index->has_body && numbering_excludes(numbering ?: &(numbering_t){0}, key + 1,
                                                       type == LINK_FIGURE || type == LINK_TABLE);
}

static void resolve(const mention_t *self, const char *number)
{
    link_type_t type = keywords[self->keyword].type;
    g_autofree char *name =
        g_strconcat(self->supplementary && *number != 'S' ? "S" : "", number, NULL);
    g_autofree char *key = key_of(keywords[self->keyword].kind, name);
    const place_t *place = g_hash_table_lookup(self->index->places, key);
    for (long back = 1; type == LINK_LINE && !place && back <= LINE_SLACK; back++) {
        g_autofree char *earlier = g_strdup_printf("line %ld", strtol(number, NULL, 10) - back);
        place = g_hash_table_lookup(self->index->places, earlier);
    }
    size_t start = (size_t)self->start, end = (size_t)self->end;
    if (place)
        scan_add(self->scan, type, start, end, place->node, place->target);
    else
        scan_add_unresolved(self->scan, type, start, end, is_known_absent(self, name));
}

static void resolve_between(const mention_t *self, const char *first, const char *last)
{
    long from = strtol(first, NULL, 10), to = strtol(last, NULL, 10);
    for (long n = from + 1; from > 0 && !strchr(first, '.') && n < to && to - from <= LONGEST_RANGE;
         n++) {
        g_autofree char *number = g_strdup_printf("%ld", n);
        resolve(self, number);
    }
}

/* After a singular, a comma ends the list: "In Figure 2, 40 patients". */
static void resolve_list(const mention_t *self, const char *list, bool plural)
{
    static GRegex *cache;
    g_autofree char *previous = NULL;
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(scan_pattern(&cache, "(" JOINT ")?(" NUMBER ")" PANELS), list, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *joint = g_strstrip(g_match_info_fetch(match, 1));
        g_autofree char *number = g_match_info_fetch(match, 2);
        if (!plural && g_str_equal(joint, ",") && !strstr(list, "and"))
            return;
        if (previous && (strpbrk(joint, "-t") || strstr(joint, "–") || strstr(joint, "—")))
            resolve_between(self, previous, number);
        resolve(self, number);
        g_free(previous);
        previous = g_steal_pointer(&number);
    }
}

/* "The tables" are all of them, and "the table" is the only one. "In the figures" speaks of
 * what they show, without saying which. */
static void find_unnumbered(const numbered_t *self, const scan_t *scan)
{
    static GRegex *cache;
    const GRegex *pattern =
        scan_pattern(&cache, "(?:^\\W*|(?<!\\bin )\\b(?:the|all|and) |\\bin the "
                             "(?=\\w+e\\b))((?:figure|table)s?)\\b(?! *(?:\\d|S\\d|of\\b))");
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(pattern, scan->text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start, end;
        g_match_info_fetch_pos(match, 1, &start, &end);
        bool figure = g_ascii_tolower(scan->text[start]) == 'f';
        bool plural = g_ascii_tolower(scan->text[end - 1]) == 's';
        const GPtrArray *all = figure ? self->figures : self->tables;
        link_type_t type = figure ? LINK_FIGURE : LINK_TABLE;
        size_t count = scan_find(scan, type) || (!plural && all->len > 1) ? 0 : all->len;
        for (size_t i = 0; i < MIN(count, LONGEST_RANGE); i++)
            scan_add(scan, type, (size_t)start, (size_t)end, all->pdata[i], NULL);
    }
}

void numbered_find(const numbered_t *self, const scan_t *scan)
{
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(mention_pattern(), scan->text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *extra = g_match_info_fetch(match, 1), *word = g_match_info_fetch(match, 2);
        g_autofree char *list = g_match_info_fetch(match, 3);
        mention_t mention = {self, scan, keyword_of(word), *extra};
        g_match_info_fetch_pos(match, 0, &mention.start, &mention.end);
        if (mention_is_foreign(scan->text, (size_t)mention.start, (size_t)mention.end))
            continue;
        /* "In this section I would" */
        if (*list != 'I' || list[1] || keywords[mention.keyword].type == LINK_TABLE)
            resolve_list(&mention, list, g_ascii_tolower(word[strlen(word) - 1]) == 's');
    }
    find_unnumbered(self, scan);
}
