/* Papers and their reviews. A corpus that loads must be safe to link and to write out. */
#include "sampler/studies/reviews/formats/itg.h"
#include "sampler/studies/reviews/formats/load.h"
#include "sampler/studies/reviews/links/linker.h"
#include "tests/fuzz/fuzz.h"

static void load_and_use(const char *path)
{
    OWNED(strings) *notes = strings_new();
    err_t err = {0};
    OWNED(review_corpus) *corpus = review_corpus_load(path, &(corpus_options_t){0}, notes, &err);
    if (!corpus)
        fuzz_check_refusal(&err);
    for (size_t i = 0; corpus && i < corpus->versions->len; i++) {
        const version_t *version = review_corpus_get(corpus, i);
        json_auto_t *graph = itg_from_version(version);
        g_assert(graph);
        OWNED(linker) *linker = linker_new(version->document);
        for (size_t r = 0; r < version->reviews->len; r++)
            g_array_unref(linker_find(linker, version_review(version, r)));
    }
}

/* JATS, TEI, ITG, PeerRead, OpenReview, rows of reviews and plain text. */
FUZZ_TARGET(review_files, NULL)
{
    load_and_use(fuzz_file("paper", input));
}

FUZZ_TARGET(review_folders, NULL)
{
    static const char *const names[] = {"nlpeer/v1/paper.itg.json", "nlpeer/v1/reviews.json",
                                        "nlpeer/v1/meta.json", "f1000rd/v1.json",
                                        "f1000rd/reviews/r.json"};
    g_mkdir_with_parents(fuzz_path("nlpeer/v1"), 0700);
    g_mkdir_with_parents(fuzz_path("f1000rd/reviews"), 0700);
    g_autoptr(GPtrArray) parts = fuzz_split(input, G_N_ELEMENTS(names));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        fuzz_file(names[i], parts->pdata[i]);
    load_and_use(fuzz_path("nlpeer"));
    load_and_use(fuzz_path("f1000rd"));
}
