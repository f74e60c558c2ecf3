"""From counts to means, intervals and tests."""
