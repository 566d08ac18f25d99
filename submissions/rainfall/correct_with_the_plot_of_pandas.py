import matplotlib.pyplot as plt
import pandas as pd


def totals(path):
    sums = pd.read_csv(path).pivot_table(values="mm", index="city", aggfunc="sum")
    return sums.nlargest(len(sums), "mm").reset_index()


def plot_totals(path):
    axes = totals(path).plot.bar(x="city", y="mm", color="teal", title="Rainfall")
    axes.set_ylabel("mm")
    plt.savefig("rain.png")
    plt.close()
