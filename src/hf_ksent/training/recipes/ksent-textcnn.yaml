# The bundled ksent-textcnn: ksent-textcnn-films learns other domains from one teacher, and keeps films with another.
architecture: textcnn
init: ksent-textcnn-films
tokenizer: {new_tokens: 3000, strip_markup: true}
data: {raw: true, validation: 0.04, teacher: ksent-bilstm-attention}
sources:
  shops:
    data: naver-shopping
    validation: 0.04
    weight: 2
    mapping: {1: negative, 2: negative, 4: positive, 5: positive}
  games: {data: steam, validation: 0.04, weight: 0.3}
  polar: {data: written-polar, validation: 0.04}
  reviews: &written
    data: written-reviews
    validation: 0.04
    weight: 2
    mapping: {negative: negative, neutral: null, positive: positive}
  pairs: {<<: *written, data: written-pairs, weight: 3}
  clauses: {<<: *written, data: written-clauses, weight: 1}
  signs: {<<: *written, data: written-signs, weight: 4, validation: 0}
distill: {teacher: ksent-reviews, weight: 1, temperature: 2}
augment: {spaces: 0.08, typos: 0.1, joined: 0.02}
training:
  optimizer: muon
  learning_rate: 2e-3
  weight_decay: 0.02
  warmup: 0.03
  batch_size: 256
  epochs: 1
  average_with_init: 0.2
  checks_per_epoch: 2
  select_by: loss
  precision: auto
  storage: fp16
