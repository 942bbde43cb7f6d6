architecture: charcnn
model:
  embedding_size: 6
  filters: 6
  hidden_sizes:
  - 8
  init_std: null
  input_length: null
  kernel_sizes:
  - 3
  - 3
  pool_sizes:
  - 2
  - 1
tokenizer:
  kind: syllable
training:
  batch_size: 16
  calibration: none
  epochs: 8
  learning_rate: 0.03
  select_by: loss
