"""The records that every other part shares: assignment keys, calls, runs, values, findings and reports."""
