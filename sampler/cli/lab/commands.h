/* The commands that study strategies and data sets. */
#pragma once

#include "sampler/console/command.h"

extern const command_t compare_command, map_command;
