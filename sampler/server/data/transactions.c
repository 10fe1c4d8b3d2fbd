#include "sampler/server/data/transactions.h"

#define MULTI "*1\r\n$5\r\nMULTI\r\n"
#define EXEC "*1\r\n$4\r\nEXEC\r\n"

enum {
    MAX_DIGITS = 10
};

typedef struct {
    const uint8_t *bytes;
    size_t size, at;
    transaction_t state; /* once it is not WHOLE, nothing more is read */
} reader_t;

static bool has_more(reader_t *in)
{
    if (in->state == TRANSACTION_WHOLE && in->at >= in->size)
        in->state = TRANSACTION_TORN;
    return in->state == TRANSACTION_WHOLE;
}

static void require(reader_t *in, bool condition)
{
    if (in->state == TRANSACTION_WHOLE && !condition)
        in->state = TRANSACTION_GARBLED;
}

static void expect(reader_t *in, const char *text)
{
    for (; *text && has_more(in); text++)
        require(in, in->bytes[in->at++] == (uint8_t)*text);
}

static size_t read_count(reader_t *in, const char *sign)
{
    size_t count = 0, digits = 0;
    expect(in, sign);
    for (; has_more(in) && g_ascii_isdigit(in->bytes[in->at]) && digits < MAX_DIGITS; digits++)
        count = 10 * count + (size_t)(in->bytes[in->at++] - '0');
    require(in, digits > 0);
    expect(in, "\r\n");
    return count;
}

static void read_command(reader_t *in)
{
    size_t n_words = read_count(in, "*");
    require(in, n_words > 0);
    for (size_t word = 0; word < n_words && has_more(in); word++) {
        size_t length = read_count(in, "$"), end = in->at + length;
        while (word == 0 && in->at < end && has_more(in))
            require(in, g_ascii_isalpha(in->bytes[in->at++]));
        in->at = end;
        expect(in, "\r\n");
    }
}

static bool is_at(const reader_t *in, const char *command)
{
    size_t length = strlen(command);
    return in->at + length <= in->size && memcmp(in->bytes + in->at, command, length) == 0;
}

transaction_t transaction_read(const uint8_t *bytes, size_t size, size_t *offset)
{
    reader_t in = {.bytes = bytes, .size = size, .at = *offset};
    bool open = is_at(&in, MULTI);
    require(&in, !is_at(&in, EXEC));
    read_command(&in);
    while (open && has_more(&in)) {
        require(&in, !is_at(&in, MULTI));
        open = !is_at(&in, EXEC);
        read_command(&in);
    }
    if (in.state == TRANSACTION_WHOLE)
        *offset = in.at;
    return in.state;
}

size_t transaction_find(const uint8_t *bytes, size_t size, size_t offset)
{
    const uint8_t *found =
        offset < size ? memmem(bytes + offset, size - offset, MULTI, strlen(MULTI)) : NULL;
    return found ? (size_t)(found - bytes) : size;
}

bool transaction_is_unfinished(const uint8_t *bytes, size_t size)
{
    while (size > 0 && bytes[size - 1] == 0)
        size--;
    /* A length that has grown also reads past the end, but over transactions that did end. */
    return transaction_read(bytes, size, &(size_t){0}) == TRANSACTION_TORN &&
           !memmem(bytes, size, EXEC, strlen(EXEC));
}
