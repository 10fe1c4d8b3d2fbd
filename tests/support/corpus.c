#include "tests/support/corpus.h"

#include "cartography/base/rng.h"
#include "tests/support/test.h"

enum {
    SHARED_WORDS = 200,
    CLASS_WORDS = 40,
    UNLABELED_CLASSES = 3
};

static void append_word(GString *text, uint64_t number)
{
    uint64_t bits = rng_mix(number, 1);
    for (size_t syllables = 2 + bits % 3; syllables > 0; syllables--, bits /= 80)
        g_string_append_printf(text, "%c%c", "bdfgklmnprstvzhj"[bits / 3 % 16],
                               "aeiou"[bits / 48 % 5]);
    g_string_append_c(text, ' ');
}

corpus_t *corpus_new(size_t n, uint32_t classes, uint64_t seed)
{
    corpus_t *self = g_new(corpus_t, 1);
    *self = (corpus_t){strings_new(), targets_new(TASK_CLASSIFY, n, classes)};
    rng_t rng = rng_seeded(seed, "corpus");
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < n; i++) {
        size_t label = self->targets->classes[i] = (uint32_t)rng_below(&rng, classes);
        g_string_truncate(text, 0);
        for (size_t words = 6 + rng_below(&rng, 10); words > 0; words--) {
            size_t source = rng_below(&rng, 6) ? label : rng_below(&rng, classes);
            append_word(text, rng_below(&rng, 3) ? rng_below(&rng, SHARED_WORDS)
                                                 : SHARED_WORDS + source * CLASS_WORDS +
                                                       rng_below(&rng, CLASS_WORDS));
        }
        strings_add(self->texts, g_string_append_c(text, '.')->str);
    }
    return self;
}

void corpus_destroy(corpus_t **self_p)
{
    if (!*self_p)
        return;
    strings_destroy(&(*self_p)->texts);
    targets_destroy(&(*self_p)->targets);
    g_clear_pointer(self_p, g_free);
}

const char *corpus_write(const char *path, const char *prefix, size_t n, uint32_t classes,
                         uint64_t seed)
{
    OWNED(corpus) *corpus = corpus_new(n, classes ? classes : UNLABELED_CLASSES, seed);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < n; i++) {
        g_string_append_printf(lines, "{\"id\": \"%s%zu\", \"text\": \"%s\", \"part\": \"%s\"",
                               prefix, i, strings_get(corpus->texts, i), i % 2 ? "odd" : "even");
        if (classes)
            g_string_append_printf(lines, ", \"label\": \"c%u\"", corpus->targets->classes[i]);
        g_string_append(lines, "}\n");
    }
    return write_file(path, lines->str);
}
