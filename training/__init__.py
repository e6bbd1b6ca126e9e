"""Builds the translator: corpus, model, training, export and scoring."""

import stlsmith.translator  # noqa: F401  # switches off ONNX Runtime's telemetry before anything imports it
