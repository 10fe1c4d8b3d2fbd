#pragma once

#include "cartography/round/round.h"
