"""Turns the cells of Jupyter and Colab into plain Python. The code is compiled here, but never run."""
