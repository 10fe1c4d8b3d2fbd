/* The Lua library that the store loads into Redis. */
#pragma once

typedef struct {
    /* Of its functions' names. It holds a hash of the code, so that servers of two releases can
     * share a Redis during an upgrade. */
    char prefix[32];
    char *code;
} library_t;

library_t *library_new(void);
void library_destroy(library_t **self_p);
