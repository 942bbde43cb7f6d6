# The bundled ksent-bilstm-attention.
extends: ksent-student
architecture: bilstm
model: {embedding_size: 128, hidden_size: 112, attention: true, dropout: 0.05}
training: {epochs: 4}
