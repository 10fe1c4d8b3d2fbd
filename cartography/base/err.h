/* Errors. A function that can fail returns -1 or NULL and fills the caller's err_t. */
#pragma once

typedef enum {
    ERR_NONE,
    ERR_USAGE,       /* a wrong call: an unknown option, a missing parameter */
    ERR_INPUT,       /* data that does not parse or makes no sense */
    ERR_LIMIT,       /* input past a stated limit */
    ERR_NOT_FOUND,   /* no such file, project, round or item */
    ERR_CONFLICT,    /* valid, but not in the present state */
    ERR_DENIED,      /* missing or insufficient credentials */
    ERR_UNAVAILABLE, /* worth retrying */
    ERR_CANCELED,
    ERR_SYSTEM, /* the operating system or a library failed */
} err_code_t;

typedef struct {
    err_code_t code;
    char message[1024]; /* valid UTF-8, lower case, no final stop */
} err_t;

/* Both return -1, so that a caller can `return err_set(...)`. */
int err_set(err_t *err, err_code_t code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Puts "context: " before the message. */
int err_prefix(err_t *err, const char *format, ...) __attribute__((format(printf, 2, 3)));
#ifdef __clang_analyzer__
/* The analyzer does not follow variadic calls, and would take a failure for a success. */
#define err_set(...) (err_set(__VA_ARGS__), -1)
#define err_prefix(...) (err_prefix(__VA_ARGS__), -1)
#endif

/* The code's name on the wire, such as "not_found". An unknown name gives ERR_SYSTEM. */
const char *err_code_name(err_code_t code);
err_code_t err_code_parse(const char *name);
