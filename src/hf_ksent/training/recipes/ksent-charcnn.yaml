# The bundled ksent-charcnn, whose own teacher had training.average_with_init=0. It reads syllables, and never sees a space.
architecture: charcnn
model:
  embedding_size: 96
  input_length: null
  filters: 256
  kernel_sizes: [3, 3, 3]
  pool_sizes: [2, 1, 1]
  hidden_sizes: [128]
  init_std: null
  dropout: 0.05
tokenizer: {kind: syllable, vocab_size: 2500, max_length: 2048}
vectors: {method: teacher}
data: {raw: true, other_domains: 4, validation: 0.04}
distill: {teacher: ksent-elmo-bigru, weight: 1, temperature: 2}
augment: {typos: 0.1, joined: 0.02}
training:
  optimizer: muon
  learning_rate: 5e-3
  weight_decay: 0.02
  warmup: 0.03
  batch_size: 256
  epochs: 2
  checks_per_epoch: 2
  select_by: loss
  patience: 6
  precision: auto
  calibration: temperature-and-bias
  storage: fp16
