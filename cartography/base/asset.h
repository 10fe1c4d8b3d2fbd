/* Embeds a file in the binary. */
#pragma once

/* `ASSET(page, "sampler/doors/web/page.html");` declares `const char page[]`, the file's bytes and
 * a NUL. Write it on one line and in the first column, where the Makefile looks for it. */
#define ASSET(name, path)                                                                    \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection"); \
    extern const char name[] __attribute__((visibility("hidden")))
