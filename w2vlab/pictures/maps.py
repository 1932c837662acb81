"""Lesson 5's pictures: cosines, and maps of words."""

import numpy as np

from w2vlab._support.figures import BLUE, GREY, ORANGE, new_figure, show
from w2vlab._support.maps import add_legend, draw_dots
from w2vlab._support.word_groups import group_score, same_group_cosines
from w2vlab.plots import tsne_points
from w2vlab.vectors import WordVectors


def cosine_angles(*degrees: float) -> None:
    """Two arrows at each of these angles, with their cosine."""
    figure, _ = new_figure(2.3 * len(degrees), 1.7, columns=len(degrees))
    angles = np.radians(degrees)
    for axes, degree, angle in zip(figure.axes, degrees, angles, strict=True):
        axes.arrow(0, 0, 1, 0, width=0.02, color=BLUE)
        axes.arrow(0, 0, 0.8 * np.cos(angle), 0.8 * np.sin(angle), width=0.02, color=ORANGE)
        axes.set(xlim=(-1, 1.2), ylim=(-0.1, 1), aspect=1)
        axes.set_title(f"{degree}°: cosine {np.cos(angle):z.2f}")
        axes.set_axis_off()
    cosines = ", ".join(f"{cosine:z.2f}" for cosine in np.cos(angles))
    show(figure, f"Pairs of arrows at {', '.join(map(str, degrees))} degrees: cosines {cosines}.")


def cosine_histograms(runs: dict[str, WordVectors]) -> None:
    """For each set of vectors, the cosines of random pairs and of pairs from one word group."""
    figure, _ = new_figure(6.5, 0.9 + 1.5 * len(runs), rows=len(runs))
    bins, told = np.linspace(-1, 1, 61).tolist(), []
    for axes, (title, vectors) in zip(figure.axes, runs.items(), strict=True):
        kinds = [
            ("random pairs", vectors.random_pair_cosines(), GREY, ""),
            ("same group", same_group_cosines(vectors), ORANGE, "//"),
        ]
        for kind, cosines, color, hatch in kinds:
            if len(cosines):
                label = f"{kind}: median {np.median(cosines):z.2f}"
                axes.hist(cosines.clip(-1, 1), bins, density=True, label=label, color=color,
                          alpha=0.6, hatch=hatch)  # fmt: skip
                told.append(f"{title}, {label}")
        axes.set(xlim=(-1, 1), yticks=[], ylabel="pairs")
        axes.set_title(title, loc="left", size=11)
        axes.legend(loc="upper left", frameon=False, fontsize=9)
    axes.set_xlabel("cosine")
    figure.suptitle(f"Related and unrelated words (corpus: {vectors.corpus})", parse_math=False)
    show(figure, f"Histograms of cosines. {'; '.join(told)}.")


def maps_over_time(snapshots: dict[int, WordVectors], count: int = 300) -> None:
    """A t-SNE map of the most frequent words after each number of steps."""
    print("Computing the maps ...", flush=True)
    rows = (len(snapshots) + 1) // 2
    figure, _ = new_figure(7, 0.9 + 3 * rows, columns=2, rows=rows)
    for axes, (step, vectors) in zip(figure.axes, snapshots.items(), strict=False):
        points = tsne_points(vectors.matrix[1 : count + 1])
        draw_dots(axes, points, vectors.words[1 : count + 1], size=20)
        score = group_score(vectors, "grammar")
        title = f"after {step:,} steps" + ("" if np.isnan(score) else f": group score {score:.0f}%")
        axes.set_title(title, size=11)
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set(visible=True, color="#BBBBBB")
    add_legend(figure.axes[0])
    figure.suptitle(f"The map during training (corpus: {vectors.corpus})", parse_math=False)
    titles = "; ".join(axes.get_title() for axes in figure.axes)
    show(figure, f"t-SNE maps with each word group in its own colour: {titles}.")


def made_up_groups(maps: dict[str, np.ndarray]) -> None:
    """Maps of the same points, which are three groups of equal number."""
    figure, _ = new_figure(2.5 * len(maps), 2.9, columns=len(maps))
    for axes, (title, points) in zip(figure.axes, maps.items(), strict=True):
        for group, marker in zip(np.split(points, 3), "o^s", strict=True):
            axes.scatter(group[:, 0], group[:, 1], s=9, marker=marker)
        axes.set(title=title, xticks=[], yticks=[])
        axes.set_aspect(1, adjustable="datalim")
        axes.spines[:].set(visible=True, color="#BBBBBB")
    figure.suptitle("Three groups of made-up points")
    show(figure, "The groups truly differ in size and distance. On t-SNE maps they look alike.")
