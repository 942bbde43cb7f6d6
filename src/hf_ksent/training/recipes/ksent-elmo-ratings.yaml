# The second classifier stage of ksent-elmo-films: one pass over all of raw/, with the ratings as a second task.
architecture: elmo-bigru
init: ksent-elmo-start
seed: 1
data: {raw: true, other_domains: 3, validation: 0.04}
augment: {spaces: 0.08, typos: 0.1, joined: 0.005}
training:
  learning_rate: 1.2e-3
  weight_decay: 0.05
  warmup: 0.03
  batch_size: 256
  epochs: 1
  rating_task: true
  checks_per_epoch: 6
  select_by: loss
  patience: 6
  precision: auto
  calibration: temperature-and-bias
  storage: fp16
