# Bae and Lee's BiLSTM with attention on NSMC. model.attention=false is their other model.
architecture: bilstm
model: {embedding_size: 100, hidden_size: 128, attention: true, dropout: 0.0}
tokenizer: {kind: morpheme, vocab_size: 30000, min_frequency: 2, max_length: 60}
vectors: {method: fasttext}
data: {validation: 0.2}
training: {learning_rate: 1e-3, schedule: constant, batch_size: 32, epochs: 10, patience: 2, precision: auto}
