/* The command table. Each group is defined beside its commands. */
#include "sampler/cli/command.h"

extern const command_group_t access_commands, label_studio_commands;

const command_group_t *const command_groups[] = {
    &label_studio_commands,
    &access_commands,
    NULL,
};
