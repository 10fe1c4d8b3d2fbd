/* A heading's words are a mention only where the sentence uses them as a name. How much it takes
 * to show that depends on how ordinary the words are. */
#include "sampler/studies/reviews/links/finders.h"

enum {
    LONGEST_NAME = 16 /* words */
};

/* What the surrounding words say, from the weakest sign to the strongest. */
typedef enum {
    CUE_NONE,
    CUE_ARTICLE, /* "the results" */
    CUE_PLACE,   /* "in the results" */
    CUE_CAPITAL, /* "see Results" */
    CUE_NAMED,   /* "the results section", "in Results" */
    CUE_HEADING, /* "Results:" */
} cue_t;

/* The usual sections, as stems, with the cue that their singular and their plural need. */
static const struct {
    const char *stem;
    cue_t singular, plural;
} usual[] = {
    {"abstract", CUE_NONE, CUE_NAMED},      {"introduction", CUE_NONE, CUE_NAMED},
    {"title", CUE_ARTICLE, CUE_NAMED},      {"discussion", CUE_ARTICLE, CUE_PLACE},
    {"conclusion", CUE_ARTICLE, CUE_PLACE}, {"result", CUE_NAMED, CUE_PLACE},
    {"method", CUE_NAMED, CUE_ARTICLE},     {"background", CUE_PLACE, CUE_NAMED},
    {"experiment", CUE_NAMED, CUE_CAPITAL},
};

typedef struct {
    size_t start, end;
    char *stem;
    bool plural;
} word_t;

struct headings {
    GHashTable *by_name; /* from stems, each followed by a space, to the section */
};

static void word_clear(void *word)
{
    g_free(((word_t *)word)->stem);
}

static GArray *split_words(const char *text)
{
    GArray *words = g_array_new(false, false, sizeof(word_t));
    g_array_set_clear_func(words, word_clear);
    for (const char *at = text; *at;) {
        const char *start = at;
        while (g_unichar_isalnum(g_utf8_get_char(at)))
            at = g_utf8_next_char(at);
        if (at == start) {
            at = g_utf8_next_char(at);
            continue;
        }
        word_t word = {(size_t)(start - text), (size_t)(at - text),
                       g_utf8_casefold(start, at - start)};
        word.plural = strlen(word.stem) > 3 && g_str_has_suffix(word.stem, "s");
        if (word.plural)
            word.stem[strlen(word.stem) - 1] = '\0';
        g_array_append_val(words, word);
    }
    return words;
}

static const word_t *word_at(const GArray *words, size_t i)
{
    static const word_t none = {.stem = ""};
    return i < words->len ? &g_array_index(words, word_t, i) : &none;
}

static bool word_is(const GArray *words, size_t i, const char *const *stems)
{
    return g_strv_contains(stems, word_at(words, i)->stem);
}

#define WORD_IS(words, i, ...) word_is(words, i, (const char *[]){__VA_ARGS__, NULL})

static void remember(headings_t *self, const char *name, const node_t *node)
{
    g_autoptr(GArray) words = split_words(name + strspn(name, "0123456789. "));
    g_autoptr(GString) key = g_string_new("");
    for (size_t i = 0; i < words->len; i++)
        g_string_append_printf(key, "%s ", word_at(words, i)->stem);
    if (key->len && !g_hash_table_contains(self->by_name, key->str))
        g_hash_table_insert(self->by_name, g_strdup(key->str), (void *)node);
}

/* "Materials and methods" is also "the methods", and "Case 1: a boy" is "Case 1". */
static void remember_short_names(headings_t *self, const node_t *node)
{
    g_autofree char *lead = g_strndup(node->text, strcspn(node->text, ":("));
    remember(self, lead, node);
    for (size_t i = 0; !node->section && i < G_N_ELEMENTS(usual); i++)
        if (strcasestr(node->text, usual[i].stem) && !g_str_equal(usual[i].stem, "title"))
            remember(self, usual[i].stem, node);
    if (strcasestr(node->text, "introduction"))
        remember(self, "intro", node);
}

headings_t *headings_new(const document_t *document)
{
    headings_t *self = g_new(headings_t, 1);
    self->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    /* Where names repeat, a top-level section wins, and a structured abstract's parts never do. */
    for (int pass = 0; pass < 3; pass++)
        for (size_t i = 0; i < document->nodes->len; i++) {
            const node_t *node = document_get(document, i);
            if (node->type == NODE_TITLE || node->type == NODE_ABSTRACT)
                remember(self, node_type_name(node->type), node);
            if (node->type != NODE_HEADING ||
                (node->chapter && node->chapter->type == NODE_ABSTRACT))
                continue;
            if (pass == 2)
                remember_short_names(self, node);
            else if (pass == 1 || !node->section)
                remember(self, node->text, node);
        }
    return self;
}

void headings_destroy(headings_t **self_p)
{
    if (*self_p)
        g_hash_table_unref((*self_p)->by_name);
    g_clear_pointer(self_p, g_free);
}

/* Whether only a list's numbering comes before word i. */
static bool opens(const GArray *words, size_t i)
{
    for (size_t before = 0; before < i; before++)
        if (!g_ascii_isdigit(*word_at(words, before)->stem))
            return false;
    return true;
}

static bool is_quotation_mark(const char *at)
{
    return *at && g_utf8_strchr("\"'“”‘’", -1, g_utf8_get_char(at));
}

static bool is_in_quotation_marks(const char *text, size_t start, size_t end)
{
    return start > 0 && is_quotation_mark(g_utf8_prev_char(text + start)) &&
           is_quotation_mark(text + end);
}

static cue_t cue_of(const char *text, const GArray *words, size_t first, size_t end)
{
    const char *after = text + word_at(words, end - 1)->end;
    after += strspn(after, " *_");
    if (opens(words, first) && (end == words->len || strchr(":,.;(/-", *after) ||
                                g_str_has_prefix(after, "–") || g_str_has_prefix(after, "—")))
        return CUE_HEADING;
    if (is_in_quotation_marks(text, word_at(words, first)->start, word_at(words, end - 1)->end) ||
        WORD_IS(words, end, "section", "subsection", "sub", "part", "paragraph", "chapter") ||
        WORD_IS(words, first - 1, "section", "subsection", "heading"))
        return CUE_NAMED;
    bool article = WORD_IS(words, first - 1, "the", "your", "their");
    bool place = WORD_IS(words, first - 1 - article, "in", "under", "within");
    if (!opens(words, first) &&
        g_unichar_isupper(g_utf8_get_char(text + word_at(words, first)->start)))
        return place ? CUE_NAMED : CUE_CAPITAL;

    /* "In conclusion" */
    if (first == 1 && *after == ',' && !article)
        return CUE_NONE;
    if (WORD_IS(words, end, "of", "that", "in", "from", "for") && word_at(words, end - 1)->plural)
        return CUE_NONE;
    if (place)
        return CUE_PLACE;
    return article || opens(words, first) ? CUE_ARTICLE : CUE_NONE;
}

static cue_t cue_needed(const GArray *words, size_t first, size_t end)
{
    const word_t *word = word_at(words, first);
    for (size_t i = 0; end == first + 1 && i < G_N_ELEMENTS(usual); i++)
        if (g_str_equal(word->stem, usual[i].stem))
            return word->plural ? usual[i].plural : usual[i].singular;
    /* One word with a capital is as often the name of a tool or a journal. */
    return end == first + 1 ? CUE_NAMED : end == first + 2 ? CUE_PLACE : CUE_ARTICLE;
}

/* The longest name that starts at word `first`. */
static const node_t *name_at(const headings_t *self, const GArray *words, size_t first, size_t *end)
{
    const node_t *longest = NULL;
    g_autoptr(GString) key = g_string_new("");
    for (size_t i = first; i < MIN(words->len, first + LONGEST_NAME); i++) {
        g_string_append_c(g_string_append(key, word_at(words, i)->stem), ' ');
        const node_t *node = g_hash_table_lookup(self->by_name, key->str);
        if (node) {
            longest = node;
            *end = i + 1;
        }
    }
    return longest;
}

const node_t *headings_find(const headings_t *self, const scan_t *scan)
{
    const node_t *headed = NULL;
    g_autoptr(GArray) words = split_words(scan->text);
    for (size_t first = 0, end = 0, linked_end = 0; first < words->len; first++) {
        const node_t *node = name_at(self, words, first, &end);
        if (!node)
            continue;
        cue_t cue = cue_of(scan->text, words, first, end);
        /* "The abstract and methods" */
        if (linked_end && first == linked_end + WORD_IS(words, linked_end, "and", "or"))
            cue = MAX(cue, CUE_PLACE);
        /* A capital makes "Title" a job's or a column's. */
        if (cue < cue_needed(words, first, end) || (node->type == NODE_TITLE && cue == CUE_CAPITAL))
            continue;
        scan_add(scan, LINK_SECTION_NAME, word_at(words, first)->start,
                 word_at(words, end - 1)->end, node, NULL);
        headed = cue == CUE_HEADING ? node : headed;
        linked_end = end;
        first = end - 1;
    }
    return headed;
}
