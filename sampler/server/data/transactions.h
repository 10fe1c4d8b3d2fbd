/* The syntax of an increment of Redis's log: commands in RESP, each alone or between MULTI and
 * EXEC. Redis applies such a transaction whole or not at all. */
#pragma once

#include "cartography/base/base.h"

typedef enum {
    TRANSACTION_WHOLE,
    TRANSACTION_TORN, /* sound as far as the bytes go */
    TRANSACTION_GARBLED,
} transaction_t;

/* Reads the one at `*offset`, and moves that past it if it is whole. */
transaction_t transaction_read(const uint8_t *bytes, size_t size, size_t *offset);
/* Where the first MULTI at or after `offset` seems to start; `size` if none does. */
size_t transaction_find(const uint8_t *bytes, size_t size, size_t offset);
/* Whether the bytes are what a write leaves that never ended: the start of one transaction, then
 * perhaps zeros. */
bool transaction_is_unfinished(const uint8_t *bytes, size_t size);
