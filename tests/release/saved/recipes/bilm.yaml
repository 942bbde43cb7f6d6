architecture: bilm
model:
  byte_embedding_size: 2
  filters:
  - 1
  - 1
  - 2
  hidden_size: 4
  lstm_size: 4
training:
  batch_size: 16
  calibration: none
  epochs: 8
  learning_rate: 0.03
  select_by: loss
