# The bundled ksent-charcnn, whose own teacher was a ksent-elmo-start. It reads syllables, and never sees a space.
architecture: charcnn
model:
  embedding_size: 64
  input_length: null
  filters: 128
  kernel_sizes: [3, 3, 3]
  pool_sizes: [2, 1, 1]
  hidden_sizes: [128]
  init_std: null
  dropout: 0.1
tokenizer: {kind: syllable, vocab_size: 2500, max_length: 2048}
data: {raw: true, raw_per_rating: 50000, other_domains: 4, validation: 0.04}
distill: {teacher: ksent-elmo-bigru, weight: 0.8}
augment: {typos: 0.1, joined: 0.03}
training:
  optimizer: muon
  learning_rate: 3e-3
  weight_decay: 0.02
  warmup: 0.03
  batch_size: 256
  epochs: 1.5
  checks_per_epoch: 2
  select_by: loss
  patience: 6
  precision: auto
  calibration: temperature-and-bias
  storage: fp16
