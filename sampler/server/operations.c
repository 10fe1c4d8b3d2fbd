#include "sampler/server/operations.h"

#include "sampler/doors/web/guidelines.h"
#include "sampler/editing/lists.h"
#include "sampler/local/map/operations.h"
#include "sampler/scheduler/operations/lists.h"
#include "sampler/scheduler/operations/suggest.h"
#include "sampler/service/access/tokens.h"
#include "sampler/service/operations/lists.h"
#include "sampler/studies/scaling/operations/parts.h"

const operation_list_t operation_lists[] = {
    project_operations,    //
    import_operations,     //
    export_operations,     //
    listing_operations,    //
    class_operations,      //
    bulk_operations,       //
    correction_operations, //
    undo_operations,       //
    annotation_operations, //
    report_operations,     //
    backup_operations,     //
    scaling_operations,    //
    mirror_operations,     //
    token_operations,      //
    job_operations,        //
    round_operations,      //
    pool_operations,       //
    model_operations,      //
    completion_operations, //
    suggestion_operations, //
    map_operations,        //
    web_operations,        //
    NULL,
};

const operation_t *operation_find(const char *name)
{
    return operation_table_find(operation_lists, name);
}
