# The language model under ksent-elmo-bigru, on reviews of every domain. ksent-elmo-joint goes on training it.
architecture: bilm
model:
  hidden_size: 256
  lstm_size: 256
  filters: [16, 48, 64]
  dropout: 0.0
tokenizer: {kind: bpe, vocab_size: 15000, strip_markup: true}
vectors: {method: skip-gram, epochs: 3, workers: 2}
data: {raw: true, validation: 0.04}
sources:
  shops:
    data: naver-shopping
    validation: 0.04
    mapping: {1: negative, 2: negative, 4: positive, 5: positive}
  games: {data: steam, validation: 0.04}
  polar: {data: written-polar, validation: 0.04}
  reviews: {data: written-reviews, validation: 0.04}
  signs: {data: written-signs, validation: 0}
training:
  optimizer: muon
  learning_rate: 3e-3
  schedule: constant  # the next stage lowers it
  weight_decay: 0.05
  warmup: 0.02
  batch_size: 192
  epochs: 1
  checks_per_epoch: 3
  precision: auto
