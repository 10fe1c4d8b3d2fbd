#pragma once

#include "cartography/strategies/strategy.h"

#define RELEVANCE_OPTIONS                                                                   \
    {                                                                                       \
        "target", PARAM_STRING, "CLASS", "The class that the strategy relevance looks for", \
            OPTION_FIELD(target)                                                            \
    }
