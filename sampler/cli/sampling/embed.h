/* `cartal embed`. */
#pragma once

#include "sampler/cli/command.h"

extern const command_t embed_command;
