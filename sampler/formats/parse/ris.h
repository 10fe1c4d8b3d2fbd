/* RIS, as reference managers and literature databases export it: a record runs from a line
 * "TY  - JOUR" to "ER  - ". Its title and abstract are the text, and its other tags metadata. */
#pragma once

#include "sampler/formats/span.h"

/* A keyword that starts with this is a class. Every reference manager shows and keeps keywords. */
#define RIS_LABEL "label:"

/* The tag that a metadata key stands for, such as "AU" for authors; empty for none. */
span_t ris_tag(span_t key);
