architecture: textcnn
model:
  embedding_size: 6
  filters: 4
  hidden_sizes:
  - 6
  max_norm: 3
  mean_pooling: true
training:
  batch_size: 16
  calibration: none
  epochs: 8
  learning_rate: 0.03
  select_by: loss
  storage: fp16
