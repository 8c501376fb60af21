"""The manifest of corpora, installed as `spacy_parallel_cr.assets`."""
