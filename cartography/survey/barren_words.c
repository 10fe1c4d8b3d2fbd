/* The words that set a region's texts apart. */
#include "cartography/survey/barren.h"
#include "cartography/text/tokenizer.h"

#include <math.h>

enum {
    LONGEST_WORD = 40 /* bytes. Anything longer is a hash or an address. */
};

typedef struct {
    char *word;
    size_t last_text; /* that had it, from 1 */
    double texts[2];  /* how many members and others have it */
    double merit;
} entry_t;

static void free_entry(void *entry)
{
    g_free(((entry_t *)entry)->word);
    g_free(entry);
}

static bool is_word(const char *token, size_t length)
{
    return length > 1 && length <= LONGEST_WORD && g_unichar_isalpha(g_utf8_get_char(token));
}

static void count_words(GHashTable *entries, const strings_t *texts, size_t side, size_t *serial)
{
    OWNED(tokenizer) *tokenizer = tokenizer_new();
    for (size_t i = 0; i < texts->n; i++) {
        ++*serial;
        tokenizer_split(tokenizer, strings_get(texts, i), strings_length(texts, i));
        for (size_t t = 0; t < tokenizer->n; t++) {
            const char *token = tokenizer->folded->str + tokenizer->starts[t];
            size_t length = tokenizer->ends[t] - tokenizer->starts[t];
            if (!is_word(token, length))
                continue;
            g_autofree char *word = g_strndup(token, length);
            entry_t *entry = g_hash_table_lookup(entries, word);
            if (!entry) {
                entry = g_new0(entry_t, 1);
                entry->word = g_steal_pointer(&word);
                g_hash_table_insert(entries, entry->word, entry);
            }
            entry->texts[side] += entry->last_text != *serial;
            entry->last_text = *serial;
        }
    }
}

static int more_telling_first(const void *a, const void *b)
{
    const entry_t *x = a, *y = b;
    return x->merit != y->merit ? (x->merit > y->merit ? -1 : 1) : strcmp(x->word, y->word);
}

strings_t *barren_words(const strings_t *members, const strings_t *others, size_t most)
{
    g_autoptr(GHashTable) entries =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_entry);
    size_t serial = 0;
    count_words(entries, members, 0, &serial);
    count_words(entries, others, 1, &serial);
    g_autoptr(GList) list = g_hash_table_get_values(entries);
    for (GList *link = list; link; link = link->next) {
        entry_t *entry = link->data;
        double inside = entry->texts[0] / (double)(members->n + 1);
        double outside = (entry->texts[1] + 0.5) / (double)(others->n + 1);
        /* Twice as common at least, or "the" would head the list of any region of long texts. */
        bool telling = entry->texts[0] >= 2 && inside > 2 * outside;
        entry->merit = telling ? sqrt(inside) * log(inside / outside) : 0;
    }
    list = g_list_sort(list, more_telling_first);
    strings_t *words = strings_new();
    for (GList *link = list; link && words->n < most; link = link->next)
        if (((entry_t *)link->data)->merit > 0)
            strings_add(words, ((entry_t *)link->data)->word);
    return words;
}
