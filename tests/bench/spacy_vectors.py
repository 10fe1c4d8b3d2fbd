"""Prints a spaCy model's vectors for the words of harshness.py, in word2vec's format.

usage: spacy_vectors.py MODEL_FOLDER > vectors.vec
"""

import sys
from pathlib import Path

from harshness import read_items
from spacy.vocab import Vocab

vocabulary = Vocab().from_disk(next(Path(sys.argv[1]).rglob("key2row")).parent)
words = {word for item in read_items() for word in f"{item['text']} {item['text'].lower()}".split()}
known = sorted(filter(vocabulary.has_vector, words))
print(len(known), vocabulary.vectors_length)
for word in known:
    print(word, *(f"{value:.5g}" for value in vocabulary.get_vector(word)))
