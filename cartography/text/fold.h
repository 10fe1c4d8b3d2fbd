/* When two texts count as the same. */
#pragma once

#include "cartography/base/base.h"

/* Equal for UTF-8 texts that are equal after composing (NFC), case folding, trimming and
 * collapsing white space. Stores keep it, so it must never change. Thread-safe. */
uint64_t text_fingerprint(const char *text, size_t length);
