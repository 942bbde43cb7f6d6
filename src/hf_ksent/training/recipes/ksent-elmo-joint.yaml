# The classifier that ksent-elmo-bigru starts from: labels, ratings and the language model's own task, all at once.
architecture: elmo-bigru
bilm: ksent-bilm-reviews
model:
  embedding_size: 32
  embedding_dropout: 0  # the language task does its work, and these masks are slow on a CPU
  hidden_size: 64
  dropout: 0.1
data: {raw: true, raw_per_rating: 120000, validation: 0.04}
sources:
  shops:
    data: naver-shopping
    validation: 0.04
    mapping: {1: negative, 2: negative, 4: {positive: 0.8, negative: 0.2}, 5: positive}  # four stars often complain
  games: {data: steam, validation: 0.04, weight: 0.4}
  polar: {data: written-polar, validation: 0.04}
  reviews: &written
    data: written-reviews
    validation: 0.04
    mapping: {negative: negative, neutral: null, positive: positive}
  pairs: {<<: *written, data: written-pairs}
  signs: {<<: *written, data: written-signs, validation: 0}
augment: {spaces: 0.08, typos: 0.1}
training:
  optimizer: muon
  learning_rate: 2.5e-3
  weight_decay: 0.05
  warmup: 0.01
  batch_size: 192
  epochs: 1.3
  rating_task: true
  language_task: 1
  checks_per_epoch: 5
  select_by: last
  precision: auto
  calibration: temperature-and-bias
  calibrate_on: [train]
