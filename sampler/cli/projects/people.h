/* The commands on annotators, for the group of annotation. */
#pragma once

#include "sampler/console/command.h"

extern const command_t annotators_command, questions_command, flags_command;
