/* The commands that search and edit a project. */
#pragma once

#include "sampler/console/connection.h"

extern const command_t classes_command, classes_describe_command, classes_rename_command,
    classes_merge_command, classes_split_command, classes_remove_command;
extern const command_t items_command, items_edit_command, items_label_command, items_accept_command,
    items_requeue_command, items_remove_command, items_erase_command;

/* A new array of the operands from `first` on. */
json_t *operands_from(const args_t *args, size_t first);
/* Makes an edit, for as long as that takes, and prints how it went. Takes the reference to
 * `params`. `frames` may be NULL. */
int print_edit(const args_t *args, const char *op, json_t *params, GPtrArray *frames, err_t *err);
