# The language model under ksent-elmo-films and the papers' ELMo. For your own corpus, pass data.raw=false.
architecture: bilm
model:
  hidden_size: 224
  lstm_size: 224
  filters: [16, 48, 64]
  dropout: 0.0  # it sees each review about once, so it cannot overfit
tokenizer: {kind: bpe, vocab_size: 12000}
vectors: {method: skip-gram, epochs: 3, workers: 2}
data: {raw: true, validation: 0.04}
training:
  optimizer: muon
  learning_rate: 4e-3
  weight_decay: 0.02
  warmup: 0.02
  batch_size: 160
  epochs: 1
  checks_per_epoch: 5
  precision: auto
