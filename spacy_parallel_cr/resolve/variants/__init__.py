"""Sequence variants: where they are, their HGVS or dbSNP IDs, and their genes."""

from .finder import VARIANT, find_variants
from .genes import find_genes

__all__ = ["VARIANT", "find_genes", "find_variants"]
