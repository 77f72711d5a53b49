"""The default model's networks in torch: what is trained, and what is exported for ONNX Runtime."""
