/* What is wrong with a server at the moment, for its log, /healthz and its metrics. For the loop's
 * thread only.
 *
 * A state, such as a full disk, is raised and later cleared. An event, such as a worker that got
 * stuck, is noted, and shows for a minute, so that a monitor that polls sees it. */
#pragma once

#include "cartography/base/base.h"

#include <jansson.h>

/* The gravest first. */
typedef enum {
    FAULT_DATA_DAMAGED,
    FAULT_DISK_FULL,
    FAULT_MEMORY_FULL,
    FAULT_REDIS_CONNECTIONS,
    FAULT_REDIS_AWAY,
    /* With the rest, labels are still taken. */
    FAULT_WORKER_STUCK,
    FAULT_CONNECTIONS,
    FAULT_BACKUP_FAILED,
    N_FAULTS,
} fault_t;

typedef struct faults faults_t;

faults_t *faults_new(void);
void faults_destroy(faults_t **self_p);

/* `detail` goes to the log alone, and only where the fault did not show already. */
void faults_raise(faults_t *self, fault_t fault, const char *detail);
void faults_clear(faults_t *self, fault_t fault);
void faults_note(faults_t *self, fault_t fault, const char *detail);

/* Fails with ERR_UNAVAILABLE while a fault keeps labels from being taken. */
int faults_check(const faults_t *self, err_t *err);
/* A new array of {cause, message}. Like that failure, it holds nothing that must stay private. */
json_t *faults_list(const faults_t *self);
void faults_write_metrics(const faults_t *self, GString *out);
