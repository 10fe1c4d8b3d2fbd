/* The command table. Each group is defined beside its commands. */
#include "sampler/cli/command.h"

const command_group_t *const command_groups[] = {
    NULL,
};
