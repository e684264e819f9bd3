"""The Results tab: scores, beside baselines and doubts."""
