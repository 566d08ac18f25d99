import matplotlib.pyplot as plt
import pandas as pd


def totals(path):
    rain = pd.read_csv(path)
    by_city = rain.groupby("city", as_index=False)["mm"].sum()
    return by_city.sort_values("mm", ascending=True).reset_index(drop=True)


def plot_totals(path):
    table = totals(path)
    plt.bar(table["city"], table["mm"])
    plt.title("Rainfall")
    plt.ylabel("mm")
    plt.show()
