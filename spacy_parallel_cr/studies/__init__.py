"""The studies of `parallel-cr study`. They need the extra `studies`."""
