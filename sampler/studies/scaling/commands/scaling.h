/* The commands of the best-worst scaling group, and what they share. */
#pragma once

#include "sampler/console/connection.h"
#include "sampler/studies/scaling/study.h"

extern const command_t bws_tuples_command, bws_simulate_command, bws_score_command,
    bws_reliability_command, draw_command;
extern const command_t bws_create_command, bws_status_command, bws_admit_command,
    bws_export_command, bws_next_command, bws_judge_command;

/* How to read a file of judgments: --picks, --encoding and --sheet. */
extern const param_t judgment_params[];
/* A scaling task's study. Gives its status too, which the caller owns. */
study_t *fetch_study(const args_t *args, const char *project, json_t **status, err_t *err);

/* -o FILE, for tuples and judgments. */
extern const param_t tuple_output_params[];
/* Writes rows of tuples or judgments to the -o file, or else prints them. */
int show_tuples(const args_t *args, const json_t *rows, err_t *err);
