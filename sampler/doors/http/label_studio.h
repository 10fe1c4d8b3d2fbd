/* /label-studio/PROJECT/CALL: the address that Label Studio is given for a model. */
#pragma once

#include "sampler/doors/http/visit.h"

visit_fn label_studio_serve;
