"""A frozen transformer that gives each token a vector in its context, in int8 on ONNX Runtime."""
