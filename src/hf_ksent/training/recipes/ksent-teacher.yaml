# The teacher of ksent-reviews and ksent-textcnn: ksent-teacher-shops learns neutral, single clauses and more domains.
init: ksent-teacher-shops
data: {weight: 0}  # it needs no --data, and reads none
sources:
  shops:
    data: naver-shopping
    validation: 0.04
    weight: 0.4
    mapping:  # two and four stars are often middling, or have not tried the goods yet
      1: negative
      2: {negative: 0.9, neutral: 0.1}
      4: {positive: 0.75, neutral: 0.17, negative: 0.08}
      5: {positive: 0.97, neutral: 0.03}
  games: {data: steam, validation: 0.04, weight: 0.05}
  reviews: {data: written-reviews, validation: 0.04, weight: 0.6}
  pairs: {data: written-pairs, validation: 0.04}
  clauses: {data: written-clauses, validation: 0.04}
augment: {spaces: 0.05, typos: 0.1}
training:
  optimizer: muon
  learning_rate: 2e-3
  weight_decay: 0.05
  warmup: 0.03
  batch_size: 192
  epochs: 2
  checks_per_epoch: 2
  select_by: loss
  precision: auto
