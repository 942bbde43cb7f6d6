# Bae and Lee's BiLSTM with attention on IMDB. They used GloVe: pass vectors.file=glove.6B.300d.txt.
extends: paper/bilstm-nsmc
model: {embedding_size: 300}
tokenizer: {kind: word, max_length: 500}
vectors: {method: skip-gram}
