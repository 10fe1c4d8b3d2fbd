/* Loads a model as sentence-transformers would: its modules, pooling and length limit. A plain
 * transformers model gets mean pooling. */
#pragma once

#include "cartography/encoder/sentence_model.h"
#include "workers/models/encoders/model_files.h"

/* Reads the weights last, so that an unsupported model is refused before they are downloaded. */
sentence_model_t *sentence_model_load(model_files_t *files, precision_t precision, err_t *err);
