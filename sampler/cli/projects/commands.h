/* The commands that work on a project's items and labels. */
#pragma once

#include "sampler/console/calls.h"

/* Those of files.c and reports.c, for the groups. */
extern const command_t import_command, label_command, export_command, backup_command,
    restore_command;
extern const command_t history_command, votes_command, conflicts_command, agreement_command;

/* A new object of the options of rounds on the command line. Paths are made absolute, because
 * workers have another working folder. */
json_t *given_round_options(const args_t *args);

/* Of an option such as --classes. One is a list with commas. Where it is repeated, a name may hold
 * a comma. */
void split_names(json_t *list);
/* As call_print, with the result's notice as a note. */
int print_call(const args_t *args, const char *op, json_t *params, err_t *err);
