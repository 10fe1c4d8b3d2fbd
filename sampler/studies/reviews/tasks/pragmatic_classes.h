/* What a sentence of a review can do, and how labels and the fields of forms name that. */
#pragma once

/* In the byte order of their names. */
typedef enum {
    PRAGMATICS_NEUTRAL,
    PRAGMATICS_REQUEST,
    PRAGMATICS_STRENGTH,
    PRAGMATICS_WEAKNESS,
    PRAGMATICS_NONE,
} pragmatics_t;

/* NULL-terminated. */
extern const char *const pragmatics_names[];

/* From one of the four names or of F1000RD's six, in any letter case. */
pragmatics_t pragmatics_of_label(const char *label);
/* What the name of a form's field, such as "summary_of_weaknesses", asks the reviewer for. */
pragmatics_t pragmatics_of_field(const char *name);
