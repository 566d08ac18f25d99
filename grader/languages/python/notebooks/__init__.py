"""Python as Jupyter and Colab run it. It is compiled here, never run."""
