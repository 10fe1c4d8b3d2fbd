/* LIBSVM's sparse rows: "LABEL 3:0.5 7:1". The pairs travel as an item's text. */
#pragma once

#include "sampler/formats/span.h"

/* Fails unless `pairs` holds only INDEX:VALUE words with rising indices. */
int libsvm_check_pairs(span_t pairs, err_t *err);
