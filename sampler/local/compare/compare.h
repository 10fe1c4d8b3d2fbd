/* Simulated annotation from files, for any door: which strategy saves labels on this data. */
#pragma once

#include "sampler/local/compare/tournament.h"

/* Beside these, the options hold protocol_params, class_file_options, feature_options and
 * read_params. */
extern const param_t compare_params[];

/* Loads the files, runs every trial, and writes the files that the options name. Borrows what the
 * request points to for as long as the result lives. tournament_rows has the results. */
tournament_t *compare_strategies(const tournament_request_t *request, err_t *err);
