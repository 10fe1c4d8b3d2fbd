#include "sampler/studies/reviews/corpus/words.h"

#include "cartography/text/tokenizer.h"

static void tokenizer_free(void *tokenizer)
{
    tokenizer_destroy(&(tokenizer_t *){tokenizer});
}

static const tokenizer_t *split(const char *text)
{
    static GPrivate of_this_thread = G_PRIVATE_INIT(tokenizer_free);
    tokenizer_t *tokenizer = g_private_get(&of_this_thread);
    if (!tokenizer)
        g_private_set(&of_this_thread, tokenizer = tokenizer_new());
    tokenizer_split(tokenizer, text, strlen(text));
    return tokenizer;
}

strings_t *words_of(const char *text)
{
    const tokenizer_t *tokens = split(text);
    strings_t *words = strings_new();
    for (size_t i = 0; i < tokens->n; i++) {
        const char *token = tokens->folded->str + tokens->starts[i];
        if (g_unichar_isalnum(g_utf8_get_char(token)))
            strings_add_bytes(words, token, tokens->ends[i] - tokens->starts[i]);
    }
    return words;
}

size_t words_count_tokens(const char *text)
{
    return split(text)->n;
}

bool word_is_common(const char *word)
{
    static const char common[] =
        " a about above after again against all also although am among an and another any are as at"
        " be because been before being below between both but by can cannot could d did do does"
        " doing don down during each either else even ever every few for from further had has have"
        " having he her here hers him his how however i if in into is it its itself just least less"
        " ll m many may me might more most much must my neither no nor not now of off often on once"
        " one only or other others our out over own per perhaps quite rather re s same several she"
        " should since so some still such t than that the their them then there therefore these"
        " they this those though through thus to too under until up upon us ve very via was we well"
        " were what when where whether which while who whom whose why will with within without"
        " would yet you your ";
    char padded[16];
    return g_snprintf(padded, sizeof padded, " %s ", word) < (int)sizeof padded &&
           strstr(common, padded);
}
