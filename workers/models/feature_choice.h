/* Which features the options ask for. Commands and the service decide it here, so they agree. */
#pragma once

#include "cartography/features/space.h"
#include "proto/params.h"

/* --encoder and --features. */
extern const param_t feature_options[];

/* The option of rounds. */
#define EXACT_PARAM                                                               \
    {                                                                             \
        "exact", PARAM_FLAG, NULL,                                                \
            "Have --encoder read every text of a large pool, and not just a part" \
    }

typedef struct {
    sparse_kind_t sparse;
    bool dense;          /* the encoder's vectors, or without one the items' own */
    const char *encoder; /* borrowed from the options; NULL unless it is needed */
} feature_choice_t;

/* `has_vectors` says that the items came with vectors, and `has_pairs` that they are LIBSVM rows.
 */
int feature_choose(const json_t *options, bool has_vectors, bool has_pairs,
                   feature_choice_t *choice, err_t *err);

/* The choice that gives rows of an existing space. `encoder` may be NULL. */
static inline feature_choice_t feature_choice_of(const space_t *space, const char *encoder)
{
    return (feature_choice_t){
        .sparse = space->sparse, .dense = space->dense_dim > 0, .encoder = encoder};
}
