# What the bundled TextCNN, CharCNN and BiLSTM share: their text, their teachers and their optimiser.
architecture: textcnn
tokenizer: {kind: bpe, vocab_size: 15000, strip_markup: true}
vectors: {method: teacher}
data: {raw: true, validation: 0.04}
sources:
  shops:
    data: naver-shopping
    validation: 0.04
    mapping: {1: negative, 2: negative, 4: positive, 5: positive}
    teacher: &reviewers [ksent-reviews, ksent-elmo-bigru]
  games: {data: steam, validation: 0.04, weight: 0.3, teacher: *reviewers}
  polar: {data: written-polar, validation: 0.04, teacher_weight: 0}
  reviews: &written
    data: written-reviews
    validation: 0.04
    mapping: {negative: negative, neutral: null, positive: positive}
    teacher: *reviewers
  clauses: {<<: *written, data: written-clauses, weight: 0.7, teacher: ksent-reviews}
  pairs: {<<: *written, data: written-pairs, weight: 2, teacher_weight: 0}
  signs: {<<: *written, data: written-signs, weight: 4, teacher_weight: 0, validation: 0}
# The bundled weights learnt films from [ksent-elmo-joint, ksent-elmo-films]: a little better, but hours to train first.
distill: {teacher: ksent-elmo-bigru, weight: 1, temperature: 2, spliced: 0.5}
augment: {spaces: 0.08, typos: 0.1, joined: 0.015}
training:
  optimizer: muon
  learning_rate: 5e-3
  weight_decay: 0.02
  warmup: 0.03
  batch_size: 256
  epochs: 3
  checks_per_epoch: 2
  select_by: last
  precision: auto
  calibration: temperature-and-bias
  calibrate_on: [train]
  storage: fp16
