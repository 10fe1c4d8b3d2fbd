/* What people see beside the results: notes and progress on stderr, and safely shown text. */
#pragma once

#include "cartography/base/progress.h"

/* `text` on one line, with control and direction-changing characters written as escapes.
 * Everything of a user's that reaches a terminal goes through this. Caller frees. */
char *terminal_escape(const char *text);

/* Prints "cartal: " and the message, escaped, on stderr. */
void terminal_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Draws a bar when stderr is a terminal and the work has taken a moment, and prints notes. */
extern const progress_t terminal_progress;
/* Erases the bar. Notes and tables do this themselves. */
void terminal_end_progress(void);
