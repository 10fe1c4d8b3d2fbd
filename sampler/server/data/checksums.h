/* The record of one file of the log: how much of it there was, checksums to notice damage, and
 * parity to mend some. It is 4% of the file's size.
 *
 * A record is a row of stripes, each for 256 KiB of the file. A stripe has a checksum for each
 * block of 1 KiB, and the XOR of all its runs of 8 blocks. So it can restore any bad blocks that
 * lie within 8 in a row, such as a disk's sector. It also has a checksum of its own, so that damage
 * to the record is not taken for damage to the file. Numbers are in the machine's byte order. */
#pragma once

#include "cartography/base/base.h"

typedef struct {
    uint64_t start, end;
} byte_range_t;

typedef struct {
    uint64_t length;  /* that the file has had at least; 0 without a record */
    uint64_t covered; /* the part of that before the record's first flaw */
    bool exists;
    bool is_flawed; /* the record itself is damaged */
    /* `length` ends within a stripe. A base is recorded in whole stripes until its end, so this
     * shows that all of it was. */
    bool is_uneven;
    int64_t time;   /* of its last change, in seconds since 1970 */
    uint64_t sound; /* where the first bad block starts; `length` if none does */
} audit_report_t;

/* Holds the open file against its record. Changes neither. */
audit_report_t checksums_audit(const char *record, int file);

/* What a file is left with, mended as far as its record allows. */
typedef struct {
    uint8_t *bytes;
    size_t size;
    GArray *holes;      /* of byte_range_t, in order: what is wrong or missing, also past `size` */
    uint64_t n_mended;  /* bytes */
    audit_report_t was; /* before the mending */
} remains_t;

/* `record` may be NULL. A file that is missing reads as empty, and a block that the disk cannot
 * read as zeros. Changes neither. */
remains_t *remains_read(const char *record, const char *path);
void remains_destroy(remains_t **self_p);

/* Keeps a record up with its file. */
typedef struct checksums checksums_t;

/* Goes on from `covered` bytes. NULL where either cannot be opened. */
checksums_t *checksums_open(const char *record, const char *path, uint64_t covered);
void checksums_destroy(checksums_t **self_p);
uint64_t checksums_file_size(const checksums_t *self);
uint64_t checksums_covered(const checksums_t *self);
/* Never shortens it. After a failure, as on a full disk, the next call makes up for this one. */
void checksums_extend(checksums_t *self, uint64_t length);
