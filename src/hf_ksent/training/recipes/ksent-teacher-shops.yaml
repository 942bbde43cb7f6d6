# The first stage of ksent-teacher: the bundled ksent-elmo-bigru learns real reviews of goods and games.
init: ksent-elmo-bigru
data: {weight: 0}  # it needs no --data, and reads none
sources:
  shops:
    data: naver-shopping
    validation: 0.04
    mapping: {1: negative, 2: negative, 4: {positive: 0.9, negative: 0.1}, 5: positive}  # four stars often complain
  games: {data: steam, validation: 0.04, weight: 0.3}
  polar: {data: written-polar, validation: 0.04}
augment: {spaces: 0.05, typos: 0.1}
training:
  learning_rate: 1.5e-3
  weight_decay: 0.05
  warmup: 0.03
  batch_size: 128
  epochs: 1
  checks_per_epoch: 2
  select_by: loss
  precision: auto
