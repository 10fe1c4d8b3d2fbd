#include "sampler/cli/models/commands.h"

const command_group_t model_commands = {
    "Models",
    (const command_t *const[]){&train_command, &evaluate_command, &predict_command,
                               &moderate_command, NULL},
};
