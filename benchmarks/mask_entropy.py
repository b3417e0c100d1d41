"""The measured entropy of the masks that separate, against the replica prediction and Cover's mean.

Run with ``python benchmarks/mask_entropy.py [--folder F]``. It counts the masks of each instance that
``counts.csv`` in that folder lacks, prints the tables, and draws the figure there. The default folder is
complete; an empty one takes about 20 minutes.

It fails if a limit is over four standard errors from the prediction, or if Cover's mean is not rejected.
"""

import argparse
import math
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from compare.figures.entropy import plot_entropy_deficit, plot_mask_entropy
from compare.figures.style import new_figure, save_figure
from simulate.search import count_masks, find_mask
from theory.ceiling import mask_entropy

PARTICLES, RUNS = 100, 2
RESAMPLES = 2000
LIGHT = 0.01  # a predicted deficit below which the counts vary little, and their mean is well sampled


@dataclass(frozen=True)
class Case:
    alpha: float
    phi: float = 0.2
    margin: float = 0.0
    positive: bool = False


# The instances at each size. The theory expects a mask in most instances of every size.
CASES = {
    Case(0.6): {20: 150, 30: 300, 40: 300, 60: 200, 80: 100, 120: 40},
    Case(0.8): {20: 150, 30: 200, 40: 150, 60: 120, 80: 50},
    Case(1.0): {30: 250, 40: 120, 60: 60, 80: 36},
    Case(0.6, positive=True): {20: 80, 30: 120, 40: 80, 60: 40},
    Case(0.4, margin=0.5): {20: 80, 30: 120, 40: 80, 60: 40},
    Case(1.5, phi=0.5): {16: 30, 24: 120, 32: 60, 48: 24},
    Case(1.05): {40: 100, 60: 50, 80: 24},
}
RECOUNTED = Case(1.0), 60, 12  # these instances are counted again, with four times the particles
COLUMNS = ["alpha", "phi", "margin", "positive", "n", "particles", "instance", "log_count", "error", "missed"]


def measure(case: Case, size: int, particles: int, instance: int) -> list[object]:
    """One row of counts.csv. A mask is *missed* if the search finds one where the sampler found none."""
    seed = [round(100 * value) for value in asdict(case).values()] + [size, instance]
    patterns = np.random.default_rng(seed).standard_normal((round(case.alpha * size), size))
    kept, rng = round(case.phi * size), np.random.default_rng([*seed, particles])
    goal = {"positive": case.positive, "margin": case.margin}
    count = count_masks(patterns, kept, rng, particles=particles, runs=RUNS, **goal)
    missed = count.log_count == -math.inf and find_mask(patterns, kept, rng, **goal) is not None
    numbers = round(count.log_count, 3), round(count.standard_error, 2)
    return [
        case.alpha,
        case.phi,
        case.margin,
        int(case.positive),
        size,
        particles,
        instance,
        *numbers,
        int(missed),
    ]


def completed(path: Path) -> pd.DataFrame:
    """The counts, after measuring and appending those that the file lacks."""
    if not path.exists():
        path.write_text(",".join(COLUMNS) + "\n")
    wanted = [(case, size, PARTICLES, n) for case, sizes in CASES.items() for size, n in sizes.items()]
    wanted.append((*RECOUNTED[:2], 4 * PARTICLES, RECOUNTED[2]))
    stored = pd.read_csv(path)
    for case, size, particles, instances in wanted:
        for instance in range(len(select(stored, case, size, particles)), instances):
            row = measure(case, size, particles, instance)
            with path.open("a") as file:
                print(*row, sep=",", file=file)
    return pd.read_csv(path)


def select(counts: pd.DataFrame, case: Case, size: int, particles: int = PARTICLES) -> pd.DataFrame:
    keys = pd.Series({**asdict(case), "n": size, "particles": particles}, dtype=float)
    return counts[(counts[keys.index] == keys).all(axis=1)]


def logarithms(rows: pd.DataFrame) -> np.ndarray:
    """ln of each count, with the sampler's bias of half its variance taken out."""
    return (rows["log_count"] + rows["error"].fillna(0) ** 2 / 2).to_numpy()


def log_mean(case: Case, size: int) -> float:
    """ln of Cover's exact mean count. With a margin only its exponent is known, and the usual 1/√N."""
    if case.margin == 0:
        return size * mask_entropy(**asdict(case), size=size).bound
    everything = mask_entropy(1e-9, case.phi).bound
    log_share = size * (mask_entropy(**asdict(case)).bound - everything) - math.log(size) / 2
    return math.log(math.comb(size, round(case.phi * size))) + log_share


def deficit(logs: np.ndarray, light: bool) -> tuple[float, float]:
    """How far the typical instance lies below the mean, from ln(count/mean), and the standard error.

    At a light load, this is the mean of the logarithm. Cover's mean makes count/mean − 1 a control variate.
    Otherwise rare instances dominate that ratio, and others have no mask, so the median is taken.
    Its error is NaN if so many have no mask that the median has no lower limit.
    """
    if light:
        control = np.expm1(logs)
        adjusted = logs - np.polyfit(control, logs, 1)[0] * control
        return -adjusted.mean(), adjusted.std(ddof=2) / math.sqrt(len(logs))
    medians = np.median(np.random.default_rng(0).choice(logs, (RESAMPLES, len(logs))), axis=1)
    low, high = np.quantile(medians, [0.16, 0.84], method="nearest")
    return -np.median(logs), (high - low) / 2 if math.isfinite(low) else math.nan


def limit(points: np.ndarray) -> tuple[float, float]:
    """Where a line in 1/N through rows of (N, value, error) ends. A poor fit widens the error."""
    if len(points) < 3:
        return math.nan, math.nan
    sizes, values, errors = points.T
    line, covariance = np.polyfit(1 / sizes, values, 1, w=1 / errors, cov="unscaled")
    misfit = np.sum(((np.polyval(line, 1 / sizes) - values) / errors) ** 2) / (len(sizes) - 2)
    return line[1], math.sqrt(covariance[1, 1] * max(misfit, 1))


def summarise(counts: pd.DataFrame, case: Case) -> pd.DataFrame:
    """The entropy and deficit at each size, and their limit if three sizes have an error."""
    predicted, rows = mask_entropy(**asdict(case)), []
    light = case.margin == 0 and predicted.bound - predicted.entropy < LIGHT
    for size in CASES[case]:
        chosen, mean = select(counts, case, size), log_mean(case, size)
        below, error = deficit(logarithms(chosen) - mean, light)
        rows.append([size, (mean - below) / size, below / size, error / size])
    below, error = limit(np.array([[row[0], *row[2:]] for row in rows if math.isfinite(row[3])]))
    rows.append([math.inf, predicted.bound - below, below, error])
    table = pd.DataFrame(rows, columns=["n", "entropy", "deficit", "error"])
    return table.assign(**asdict(case), predicted=predicted.entropy, cover=predicted.bound)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path(__file__).parents[1] / "figures" / "ceiling")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    with threadpool_limits(1):
        counts = completed(folder / "counts.csv")
    table = pd.concat([summarise(counts, case) for case in CASES], ignore_index=True)
    print(table.round(4).to_string(index=False))

    case, size, instances = RECOUNTED
    first, again = (logarithms(select(counts, case, size, n))[:instances] for n in (PARTICLES, 4 * PARTICLES))
    both = np.isfinite(first + again)
    change = (again[both] - first[both]) / size
    error = change.std(ddof=1) / math.sqrt(both.sum())
    print(f"\nWith four times the particles, at α = {case.alpha} and N = {size}:")
    print(f"the entropy of {both.sum()} instances changes by {change.mean():.4f} ± {error:.4f},")
    empty = np.isinf(first)
    print(f"and {np.isfinite(again[empty]).sum()} of the {empty.sum()} that had no mask gain one.")
    empty = counts[np.isinf(counts["log_count"]) & counts["error"].isna()]
    print(f"The search finds a mask in {empty['missed'].sum()} of {len(empty)} sampled instances with none.")

    figure, (left, right) = new_figure(columns=2)
    shown = table.query("phi == 0.2 and margin == 0 and not positive")
    plot_mask_entropy(shown, left)
    plot_entropy_deficit(shown, right)
    save_figure(figure, folder / "entropy.pdf", folder / "entropy.png")

    limits = table[np.isinf(table["n"])].dropna()
    misses = {name: (limits["entropy"] - limits[name]) / limits["error"] for name in ("predicted", "cover")}
    for name, miss in misses.items():
        print(f"χ² against {name}: {np.sum(miss**2):.1f} for {len(miss)} limits")
    if misses["predicted"].abs().max() > 4 or misses["cover"].abs().max() < 4:
        raise SystemExit("the counts contradict the prediction, or cannot tell it from Cover's mean")


if __name__ == "__main__":
    main()
