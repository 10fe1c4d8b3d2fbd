#pragma once

#include "cartography/strategies/strategy.h"

#define CAL_OPTIONS                                                                             \
    {"g",                                                                                       \
     PARAM_STRING,                                                                              \
     "KIND",                                                                                    \
     "CAL's classifier of texts that cannot be learned",                                        \
     "linear",                                                                                  \
     .choices = "linear|rbf|none",                                                              \
     OPTION_FIELD(g)},                                                                          \
    {                                                                                           \
        "without_easy", PARAM_FLAG, NULL, "Leave easy items out of that classifier's training", \
            OPTION_FIELD(without_easy)                                                          \
    }
