architecture: null
augment:
  joined: 0
  spaces: 0
  synonyms: 1
  thesaurus: null
  typos: 0
bilm: null
data:
  label_column: null
  labels: auto
  max_rows: null
  other_domains: 0
  raw: false
  raw_per_rating: null
  sheet: null
  split_seed: 0
  star_threshold: null
  text_column: null
  validation: 0.1
distill:
  spliced: 0
  teacher: ../models/bilstm
  temperature: 1
  text: null
  weight: 0.8
init: ../models/textcnn
model: {}
name: fine-tune
seed: 0
tokenizer:
  kind: bpe
  lowercase: true
  max_length: 1024
  min_frequency: 1
  vocab_size: 8000
training:
  adversarial: 0.1
  balance: 0.0
  batch_size: 32
  calibration: temperature
  checks_per_epoch: 2
  clip_norm: 1
  degrees: true
  epochs: 1.0
  group_by_length: true
  keep_start: 0.5
  learning_rate: 0.0015
  max_steps: null
  min_steps: 0
  optimizer: adamw
  patience: 5
  precision: auto
  pretrained_rate_scale: 0.5
  schedule: linear
  select_by: macro_f1
  storage: fp32
  warmup: 0.06
  weight_decay: 0.01
vectors:
  bigrams: false
  epochs: 1
  file: null
  method: skip-gram
  window: 5
  words: true
  workers: 1
