/* Labeled texts that no message can carry. */
#include "tests/support/corpus.h"
#include "tests/support/rounds.h"

#include <stdio.h>

enum {
    N_DOCUMENTS = 14000,
    DOCUMENT_BYTES = 10000,
};

TEST(rounds_learn_from_140_megabytes_of_labeled_documents)
{
    stack_start("");
    OWNED(corpus) *corpus = corpus_new(N_DOCUMENTS, 3, 1);
    FILE *file = fopen("seed.jsonl", "w");
    ck_assert(file);
    for (size_t i = 0; i < corpus->texts->n; i++) {
        fprintf(file, "{\"id\": \"s%zu\", \"label\": \"c%u\", \"text\": \"", i,
                corpus->targets->classes[i]);
        for (int bytes = 0; bytes < DOCUMENT_BYTES;)
            bytes += fprintf(file, "%s ", strings_get(corpus->texts, i));
        fputs("\"}\n", file);
    }
    ck_assert_int_eq(fclose(file), 0);
    run_ok("cartal import p seed.jsonl %s", corpus_write("pool.jsonl", "p", 200, 0, 2));
    assert_round_is_sample("");
    run_ok("cartal project set p --goal accuracy=0.9999 && cartal round p");
    ck_assert_str_eq(run_ok("cartal export p --complete --json | grep -c '\"model\"'").out,
                     "200\n");
}
