"""Several rounds of pruning and retraining, solved on sampled populations of patterns and weights."""
