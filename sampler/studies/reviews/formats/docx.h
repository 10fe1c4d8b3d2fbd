/* A review that was written in Word, as journals often get them. */
#pragma once

#include "cartography/base/base.h"

/* The body's text, with an empty line between paragraphs. Caller frees. */
char *docx_read(const char *path, err_t *err);
