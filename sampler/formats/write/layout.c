#include "sampler/formats/write/layout.h"

#include "sampler/formats/file_system.h"

enum {
    BUFFER_BYTES = 1 << 16
};

/* The escapes are JSON's, so JSON keeps its meaning and can always have them. */
static void write_escaped(FILE *out, span_t text)
{
    const char *written = text.bytes, *end = span_end(text);
    for (const char *at = text.bytes; at < end; at++) {
        unsigned char lead = (unsigned char)*at;
        bool suspect = lead < 0x20 ? lead != '\n' && lead != '\t'
                                   : lead == 0x7f || lead == 0xc2 || lead == 0xe2;
        gunichar c = suspect ? g_utf8_get_char_validated(at, end - at) : ' ';
        if (!character_steers_terminal(c))
            continue;
        fwrite(written, 1, (size_t)(at - written), out);
        fprintf(out, "\\u%04x", c);
        written = g_utf8_next_char(at);
    }
    fwrite(written, 1, (size_t)(end - written), out);
}

int writer_flush(writer_t *self, err_t *err)
{
    if (self->terminal || self->layout->json)
        write_escaped(self->out, span_of_buffer(self->buffer));
    else
        fwrite(self->buffer->str, 1, self->buffer->len, self->out);
    g_string_truncate(self->buffer, 0);
    return ferror(self->out) ? file_error(err, "write", "the output") : 0;
}

int writer_drain(writer_t *self, err_t *err)
{
    return self->buffer->len < BUFFER_BYTES ? 0 : writer_flush(self, err);
}
