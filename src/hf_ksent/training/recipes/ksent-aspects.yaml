# The bundled ksent-aspects: what a clause is about. Real reviews have no such labels, so they only train its vectors.
architecture: textcnn
model:
  variant: non-static
  embedding_size: 128
  embedding_dropout: 0.2
  kernel_sizes: [3]
  filters: 256
  mean_pooling: true
  dropout: 0.3
tokenizer: {kind: bpe, vocab_size: 10000, strip_markup: true}
vectors: {method: fasttext, epochs: 8}
sources:
  clauses: {data: written-aspects, validation: 0.04}
  shops: {data: naver-shopping, unlabelled: true}
  polar: {data: written-polar, unlabelled: true}
augment: {spaces: 0.1, typos: 0.15}
training:
  optimizer: muon
  learning_rate: 3e-3
  weight_decay: 0.02
  warmup: 0.03
  batch_size: 128
  epochs: 4
  adversarial: 0.3
  select_by: loss
  precision: auto
  storage: fp16
