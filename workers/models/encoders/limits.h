/* What every kind of encoder is held to. */
#pragma once

enum {
    ENCODER_MAX_DIMENSION = 4096
};
