"""Builds the translator: corpus, model, training, export and scoring."""
