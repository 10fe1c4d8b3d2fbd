/* Why Redis takes no changes. */
#pragma once

typedef enum {
    TROUBLE_NONE,
    TROUBLE_AWAY, /* down, loading, silent, or short of replicas */
    TROUBLE_MEMORY,
    TROUBLE_DISK,
    TROUBLE_CONNECTIONS,
    TROUBLE_DAMAGE,
} trouble_t;
