# The bundled ksent-textcnn.
extends: ksent-student
architecture: textcnn
model:
  variant: non-static
  embedding_size: 128
  kernel_sizes: [5]  # on ONNX each place of each width costs a table lookup
  filters: 256
  mean_pooling: true
  hidden_sizes: [192]
  dropout: 0.05
# It learns its texts by heart, so it needs new ones, and the BiLSTM scores them far faster than an ELMo.
distill: {teacher: ksent-bilstm-attention, spliced: 3, altered: 5}
training: {epochs: 2, batch_size: 512}
