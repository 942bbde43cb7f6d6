# Kim (2014), CNN-static: frozen word vectors. Kim's were Google News vectors: pass vectors.file=FILE.
extends: paper/kim-rand
model: {variant: static}
vectors: {method: skip-gram}
