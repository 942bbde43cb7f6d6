architecture: bilstm
model:
  embedding_size: 4
  hidden_size: 3
training:
  batch_size: 16
  calibration: none
  epochs: 8
  learning_rate: 0.03
  select_by: loss
