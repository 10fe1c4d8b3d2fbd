/* The words of a fastText line that are not its text start with these. */
#pragma once

#define FASTTEXT_LABEL "__label__"
#define FASTTEXT_COMMENT "__comment__" /* doccano adds these */
