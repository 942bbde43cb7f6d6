# The bundled ksent-reviews: negative, neutral or positive, for a clause or a whole review. Distilled from ksent-teacher.
architecture: textcnn
init: ksent-textcnn-films
data: {weight: 0, raw: true, validation: 0.04}  # --data nsmc is only for that stage
model: {embedding_dropout: 0.05}
tokenizer: {new_tokens: 6000, strip_markup: true}
sources:
  shops:
    data: naver-shopping
    validation: 0.04
    teacher_weight: 0.6
    mapping: {1: negative, 2: negative, 4: {positive: 0.75, negative: 0.25}, 5: positive}
  shop-clauses: {data: naver-shopping, unlabelled: true, clauses: true, weight: 0.7}
  games: {data: steam, validation: 0.04, weight: 0.3, teacher_weight: 0.7}
  polar: {data: written-polar, validation: 0.04, teacher_weight: 0}
  reviews: {data: written-reviews, validation: 0.04}
  pairs: {data: written-pairs, validation: 0.04, weight: 2, teacher_weight: 0}
  clauses: {data: written-clauses, validation: 0.04}
  signs: {data: written-signs, validation: 0, weight: 2, teacher_weight: 0}
distill: {teacher: ksent-teacher, weight: 0.5, temperature: 1.5, spliced: 0.1}
augment: {spaces: 0.08, typos: 0.1, joined: 0.03}
training:
  optimizer: muon
  learning_rate: 3e-3
  weight_decay: 0.02
  warmup: 0.03
  batch_size: 256
  epochs: 3
  checks_per_epoch: 2
  select_by: loss
  precision: auto
  calibrate_on: [shops, polar, reviews, clauses]  # games and pairs are harder than what users bring
  storage: fp16
