/* What models have said in one row of an annotation tool's export. */
#pragma once

#include "sampler/formats/tools/tool.h"

/* A new array of {question, model, value, score}, oldest first. The score is optional: a number, or
 * one for each entry of the value. NULL for a tool that exports none. */
json_t *tool_suggestions(const tool_t *tool, json_t *row);
