/* What the server and the workers agree on for the jobs of a round. docs/protocol.md gives their
 * parameters and results. */
#pragma once

/* What a worker must announce to get them. Raise it with FEATURES_VERSION, and with any change to
 * these jobs' frames, so that workers of two releases never share a round. */
#define ROUND_JOBS_TAG "rounds:2"

/* The jobs' input frames. Those that a job does not need are empty. */
typedef enum {
    FRAME_SPACE,
    FRAME_CLASSES,
    FRAME_TEXTS, /* this and the next two: of the labeled items */
    FRAME_TARGETS,
    FRAME_VECTORS,
    FRAME_FIT,
    FRAME_ELIGIBLE, /* a bit for each row of the pool */
    FRAME_CANDIDATES,
    FRAME_CANDIDATE_TEXTS, /* for a learner that reads texts */
    FRAME_SKIPPED_TEXTS,
    FRAME_SKIPPED_VECTORS,
    FRAME_MODEL, /* for fit: the model to scan with, in place of one of its own */
    FRAME_NAMES, /* this and the rest: for train. A vector for each class */
    FRAME_SAMPLE_TEXTS,
    FRAME_SAMPLE_VECTORS,
    FRAME_SUGGESTED_TEXTS, /* this and the next: more of the pool, which sources have labeled */
    FRAME_SUGGESTED_VECTORS,
    FRAME_HINTS, /* on the labeled items, the sample and those, in turn */
    N_ROUND_FRAMES
} round_frame_t;

/* Those of the job "scout". */
enum {
    SCOUT_FRAME_SCOUT,
    SCOUT_FRAME_SPACE, /* of n-grams; empty for a scout that only draws */
    SCOUT_FRAME_ELIGIBLE,
};
