#include "workers/models/feature_choice.h"

#include "workers/models/encoders/encoder.h"

const param_t feature_options[] = {
    {"encoder", PARAM_STRING, "MODEL", ENCODER_HELP},
    {"features", PARAM_STRING, "KIND",
     "What models see. Without it, both under --encoder, vectors under --vectors, else n-grams",
     .choices = "ngrams|vectors|both"},
    {0},
};

int feature_choose(const json_t *options, bool has_vectors, bool has_pairs,
                   feature_choice_t *choice, err_t *err)
{
    const char *encoder = params_string(options, "encoder");
    const char *kind = params_string(options, "features");
    if (!kind)
        kind = encoder ? "both" : has_vectors ? "vectors" : "ngrams";
    bool dense = strcmp(kind, "ngrams") != 0, sparse = strcmp(kind, "vectors") != 0;
    if (dense && !encoder && !has_vectors)
        return err_set(err, ERR_USAGE, "--features %s needs --encoder or --vectors", kind);
    if (dense && encoder && has_pairs)
        return err_set(err, ERR_USAGE, "LIBSVM rows have no text for --encoder to read");
    sparse_kind_t written = has_pairs ? SPARSE_PAIRS : SPARSE_NGRAMS;
    *choice = (feature_choice_t){sparse ? written : SPARSE_NONE, dense, dense ? encoder : NULL};
    return 0;
}
