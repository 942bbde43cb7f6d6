"""From torch to ONNX, in fp32 or int8."""
