# Park, Kim, Hwang and Lee (2018), Model 1. Add streams with model.bigrams and model.trigrams (rnn or cnn),
# and pretrain the bigram vectors with vectors.bigrams=true.
architecture: elmo-bigru
model: {variant: model1, bilm: null, hidden_size: 100, dropout: 0.2, embedding_dropout: 0.5}
tokenizer: {kind: morpheme, vocab_size: 100000, min_frequency: 2}
vectors: {method: skip-gram}
training: {learning_rate: 1e-3, schedule: constant, batch_size: 500, epochs: 20, precision: auto}
