"""What the networks are told about a candidate, by the names that a spec gives the features."""

# Each of these modules registers its features.
from . import context, counts, form, genes, origin, votes  # noqa: F401
