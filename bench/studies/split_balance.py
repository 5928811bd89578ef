"""Adds scikit-learn's StratifiedGroupKFold labels to a table of case, k, group and y."""

import sys
import warnings

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

warnings.simplefilter("ignore")
table = np.loadtxt(sys.argv[1], dtype=int, delimiter=",", skiprows=1)
folds = np.zeros((len(table), 2), dtype=int)
for case in np.unique(table[:, 0]):
    rows = np.flatnonzero(table[:, 0] == case)
    k, group, y = int(table[rows[0], 1]), table[rows, 2], table[rows, 3]
    peers = [StratifiedGroupKFold(k), StratifiedGroupKFold(k, shuffle=True, random_state=int(case))]
    for column, peer in enumerate(peers):
        for fold, (_, test) in enumerate(peer.split(rows, y, group)):
            folds[rows[test], column] = fold + 1
np.savetxt(sys.argv[2], folds, fmt="%d", delimiter=",", header="plain,shuffled", comments="")
