# Kim (2014), CNN-multichannel: one frozen and one learning copy of the word vectors. Kim's were Google News vectors: pass vectors.file=FILE.
extends: paper/kim-rand
model: {variant: multichannel}
vectors: {method: skip-gram}
