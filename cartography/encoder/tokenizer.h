/* Text to a model's token ids, by the rules of Hugging Face's tokenizers: set the added tokens
 * aside, normalize, split into words, cut words into pieces, and mark both ends. */
#pragma once

#include "cartography/encoder/normalizer.h"
#include "cartography/encoder/subwords.h"

/* A string, such as "[SEP]", that is one token wherever it stands. */
typedef struct {
    char *content; /* not empty */
    uint32_t id;
    bool normalized; /* sought in the normalized text; `content` is then normalized too */
    bool whole_word;
    bool eats_space_before, eats_space_after;
} added_token_t;

/* Owns its fields. Threads may share one once it is filled in. */
typedef struct {
    GArray *added; /* of added_token_t */
    normalizer_t *normalizer;
    bool split_at_spaces;
    bool split_at_punctuation;
    bool mark_word_starts; /* with U+2581 in place of the blank, as SentencePiece does */
    subwords_t *subwords;
    uint32_t first_id, last_id;
} model_tokenizer_t;

model_tokenizer_t *model_tokenizer_new(void);
void model_tokenizer_destroy(model_tokenizer_t **self_p);

/* From 2 to `max_tokens` ids; the rest of a longer text is dropped. Caller frees. */
uint32_t *model_tokenizer_encode(const model_tokenizer_t *self, const char *text, size_t max_tokens,
                                 size_t *n);
