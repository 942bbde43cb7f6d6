# The Korean TextCNN: each word is cut to its first two characters. tokenizer.kind=word reads whole words.
architecture: textcnn
model: {embedding_size: 128, embedding_range: 1.0, kernel_sizes: [3, 4, 5], filters: 128, dropout: 0.5}
tokenizer: {kind: prefix, vocab_size: 1000000, min_frequency: 2, max_length: 100}
training: {learning_rate: 1e-3, schedule: constant, batch_size: 64, epochs: 10, precision: auto}
