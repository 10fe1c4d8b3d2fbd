/* The commands of the best-worst scaling group, and what they share. */
#pragma once

#include "sampler/cli/command.h"

extern const command_t bws_tuples_command, bws_simulate_command, bws_score_command,
    bws_reliability_command, draw_command;

/* How to read a file of judgments: --picks, --encoding and --sheet. */
extern const param_t judgment_params[];
/* -o FILE, for tuples and judgments. */
extern const param_t tuple_output_params[];
/* Writes rows of tuples or judgments to the -o file, or else prints them. */
int show_tuples(const args_t *args, const json_t *rows, err_t *err);
