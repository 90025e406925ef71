"""From labelled data to ONNX models. Needs the `train` extra."""
