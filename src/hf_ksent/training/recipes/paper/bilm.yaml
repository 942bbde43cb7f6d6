# The biLM at the size of Park, Kim, Hwang and Lee (2018), who trained it on 3.5 billion morphemes.
architecture: bilm
model:
  max_token_bytes: 50
  byte_embedding_size: 16
  kernel_sizes: [1, 2, 3, 4, 5, 6, 7]
  filters: [32, 32, 64, 128, 256, 512, 1024]
  highway_layers: 2
  hidden_size: 512
  lstm_size: 4096
  lstm_layers: 2
  token_table: false
  dropout: 0.1
tokenizer: {kind: morpheme, vocab_size: 100000, min_frequency: 2}
training: {learning_rate: 5e-4, warmup: 0.01, batch_size: 128, epochs: 10, precision: auto}
