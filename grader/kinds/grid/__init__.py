"""What exercises on a grid share: cells, a run seen as a search, its usual mistakes, and the drawn board."""
