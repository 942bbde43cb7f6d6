# The first classifier stage of ksent-elmo-films, on a balanced sample of raw/. It pretrains its biLM first.
architecture: elmo-bigru
bilm: ksent-bilm
model:
  embedding_size: 32
  embedding_dropout: 0.1
  hidden_size: 64
  dropout: 0.1
data: {raw: true, raw_per_rating: 10000, other_domains: 2, validation: 0.04}
augment: {spaces: 0.08, typos: 0.1, joined: 0.02}
training:
  learning_rate: 2e-3
  pretrained_rate_scale: 0.6
  weight_decay: 0.02
  warmup: 0.03
  batch_size: 128
  epochs: 2
  checks_per_epoch: 3
  patience: 6
  precision: auto
  calibration: temperature-and-bias
  storage: fp16
