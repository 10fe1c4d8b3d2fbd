#include "sampler/formats/parse/json_walk.h"

#include "sampler/formats/parse/json_row.h"

static char peek(span_t *rest)
{
    while (rest->length && g_ascii_isspace(*rest->bytes))
        *rest = span_between(rest->bytes + 1, span_end(*rest));
    return rest->length ? *rest->bytes : '\0';
}

static bool take(span_t *rest, char mark)
{
    bool found = peek(rest) == mark;
    *rest = span_between(rest->bytes + found, span_end(*rest));
    return found;
}

static span_t take_value(span_t *rest)
{
    char first = peek(rest);
    const char *start = rest->bytes, *end = span_end(*rest), *stop = start;
    size_t lines;
    if (first == '"' || first == '[' || first == '{')
        stop = json_value_end(start, end, &lines);
    else
        while (stop < end && (g_ascii_isalnum(*stop) || strchr("+-.", *stop)))
            stop++;
    *rest = span_between(stop ? stop : end, end);
    return span_between(start, rest->bytes);
}

json_walk_t json_walk(span_t container)
{
    json_walk_t self = {.key = span_of(""), .rest = container};
    if (take(&self.rest, '{'))
        self.close = '}';
    else if (take(&self.rest, '['))
        self.close = ']';
    return self;
}

bool json_walk_next(json_walk_t *self)
{
    if (!self->close || self->broken || peek(&self->rest) == self->close)
        return false;
    self->broken = self->started && !take(&self->rest, ',');
    self->started = true;
    if (self->close == '}') {
        self->broken |= peek(&self->rest) != '"';
        self->key = take_value(&self->rest);
        self->broken |= !self->key.length || !take(&self->rest, ':');
    }
    self->value = take_value(&self->rest);
    self->broken |= !self->value.length;
    return !self->broken;
}

span_t json_walk_first(span_t container)
{
    json_walk_t walk = json_walk(container);
    return json_walk_next(&walk) ? walk.value : span_of("");
}

char *json_walk_text(span_t value)
{
    json_auto_t *string = span_starts_with(value, "\"")
                              ? json_loadb(value.bytes, value.length, JSON_DECODE_ANY, NULL)
                              : NULL;
    return string ? g_strdup(json_string_value(string)) : span_copy(value);
}
