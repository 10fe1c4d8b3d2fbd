#pragma once

#include "cartography/features/pool.h"
#include "sampler/library/cartal.h"

struct cartal_pool {
    pool_t *features;
};
