"""What the networks are told about a candidate, by the names that a spec gives the features."""

# Each of these modules registers its features.
from . import adapted, context, counts, form, genes, origin, set_free, votes  # noqa: F401
