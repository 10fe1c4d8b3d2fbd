/* The commands that work on a project's items and labels. */
#pragma once

#include "sampler/console/connection.h"

/* Those of files.c and reports.c, for the groups. */
extern const command_t import_command, label_command, export_command, backup_command,
    restore_command;
extern const command_t history_command, votes_command, conflicts_command, agreement_command;

/* --annotator, which an annotator's token makes needless. */
extern const param_t annotator_option[];

/* A new object of the options of rounds on the command line. Paths are made absolute, because
 * workers have another working folder. */
json_t *given_round_options(const args_t *args);

/* Calls an operation and prints its result as a record. Takes the reference to `params`. */
int print_call(const args_t *args, const char *op, json_t *params, err_t *err);
