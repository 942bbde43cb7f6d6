# The bundled ksent-elmo-bigru: ksent-elmo-joint learns from an ensemble, adversarially.
architecture: elmo-bigru
init: ksent-elmo-joint
seed: 1
data: {raw: true, raw_per_rating: 70000, validation: 0.04}
sources:
  shops:
    data: naver-shopping
    validation: 0.04
    weight: 0.7
    mapping: {1: negative, 2: negative, 4: {positive: 0.8, negative: 0.2}, 5: positive}
    teacher: &reviewers [ksent-reviews, ksent-elmo-joint]
  games: {data: steam, validation: 0.04, weight: 0.3, teacher: *reviewers}
  polar: {data: written-polar, validation: 0.04, teacher_weight: 0}
  reviews: &written
    data: written-reviews
    validation: 0.04
    mapping: {negative: negative, neutral: null, positive: positive}
    teacher: ksent-reviews
  clauses: {<<: *written, data: written-clauses, weight: 0.5}
  pairs: {<<: *written, data: written-pairs, weight: 2, teacher_weight: 0}
  signs: {<<: *written, data: written-signs, weight: 6, teacher_weight: 0, validation: 0}
distill: {teacher: [ksent-elmo-joint, ksent-elmo-films], weight: 0.8, temperature: 1.5, spliced: 0.15}
augment: {spaces: 0.08, typos: 0.1, joined: 0.007}
training:
  optimizer: muon
  learning_rate: 1e-3
  weight_decay: 0.02
  warmup: 0.02
  batch_size: 192
  epochs: 1
  adversarial: 0.15
  checks_per_epoch: 6
  select_by: last
  precision: auto
  calibration: temperature-and-bias
  calibrate_on: [train]
  storage: fp16
