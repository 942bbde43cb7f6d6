architecture: elmo-bigru
bilm: ../models/bilm
model:
  bigrams: rnn
  embedding_size: 4
  hidden_size: 3
  ngram_buckets: 53
  ngram_embedding_size: 2
  trigrams: cnn
training:
  batch_size: 16
  calibration: none
  epochs: 8
  learning_rate: 0.03
  select_by: loss
