# Kim (2014), CNN-non-static: word vectors that go on learning. Kim's were Google News vectors: pass vectors.file=FILE.
extends: paper/kim-rand
model: {variant: non-static}
vectors: {method: skip-gram}
