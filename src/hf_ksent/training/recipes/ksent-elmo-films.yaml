# A teacher of ksent-elmo-bigru that knows films alone: ksent-elmo-ratings, then adversarial training.
architecture: elmo-bigru
init: ksent-elmo-ratings
seed: 2
data: {raw: true, raw_per_rating: 20000, other_domains: 2, validation: 0.04}
augment: {spaces: 0.08, typos: 0.1, joined: 0.005}
training:
  learning_rate: 1.2e-3
  weight_decay: 0.05
  warmup: 0.03
  batch_size: 256
  epochs: 2
  rating_task: true
  adversarial: 0.15
  average_with_init: 0.5
  checks_per_epoch: 4
  select_by: loss
  patience: 8
  precision: auto
  calibration: temperature-and-bias
  storage: fp16
