/* Backs up each project of a local stack that has changed, in the background, and keeps the backups
 * within their size. An erasure takes its project's backups with it (erasure.h), and the project,
 * if it is still there, is backed up afresh at the next look. For the loop's thread. */
#pragma once

#include "sampler/server/stack/local_redis.h"
#include "sampler/service/service.h"

typedef struct backups backups_t;

/* --backup-size and --backup-every. */
extern const param_t backup_params[];

/* Borrows the service and its Redis. */
backups_t *backups_start(const char *home, const json_t *options, service_t *service,
                         const local_redis_t *redis);
/* Gives up the backup that is under way. Before service_destroy. */
void backups_stop(backups_t *self);
/* After it. */
void backups_destroy(backups_t **self_p);
