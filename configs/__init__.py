"""The training configs, installed as `spacy_parallel_cr.configs`."""
