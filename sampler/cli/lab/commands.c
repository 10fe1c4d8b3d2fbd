#include "sampler/cli/lab/commands.h"

const command_group_t lab_commands = {
    "Study strategies and data",
    (const command_t *const[]){&compare_command, &map_command, NULL},
};
