"""Says why a run is wrong. Nothing here changes a score."""
