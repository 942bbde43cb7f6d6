# The bundled ksent-elmo-bigru, and the teacher of the other three: the draft, finished at a low rate without the raw
# reviews' soft labels.
init: ksent-elmo-bigru-draft
seed: 1
data: {other_domains: 2, validation: 0.04}
augment: {spaces: 0.08, typos: 0.1, joined: 0.02}
training:
  learning_rate: 5e-4
  pretrained_rate_scale: 0.6
  weight_decay: 0.02
  warmup: 0.05
  batch_size: 128
  epochs: 0.6
  precision: auto
  calibration: temperature-and-bias
  compare: false
  storage: fp16
