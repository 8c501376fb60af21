"""The papers' experiments and analyses. Plots and learning curves need the extra `studies`."""
