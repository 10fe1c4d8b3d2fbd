/* `cartal embed`. */
#pragma once

#include "sampler/console/command.h"

extern const command_t embed_command;
