"""Fits AutoGluon's bagged tree models, and prints their test loss and the seconds of the fit.

Usage: autogluon_trees.py TRAIN.csv TEST.csv TARGET SECONDS
"""

import sys
import tempfile
import time

import pandas as pd
from autogluon.tabular import TabularPredictor
from autogluon.tabular.configs.hyperparameter_configs import get_hyperparameter_config

TREE_MODELS = ("GBM", "CAT", "XGB", "RF", "XT")


def read(path: str) -> pd.DataFrame:
    return pd.read_csv(path, keep_default_na=False, na_values=[""])


def main(train_path: str, test_path: str, target: str, seconds: str) -> None:
    train, test = read(train_path), read(test_path)
    numeric = pd.api.types.is_numeric_dtype(train[target])
    metric = "root_mean_squared_error" if numeric else "log_loss"
    defaults = get_hyperparameter_config("default")
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        predictor = TabularPredictor(
            target,
            problem_type="regression" if numeric else None,
            eval_metric=metric,
            path=folder,
            verbosity=0,
        ).fit(
            train,
            hyperparameters={name: defaults[name] for name in TREE_MODELS},
            num_bag_folds=5,
            num_stack_levels=0,
            time_limit=float(seconds),
            num_cpus=2,
            ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
        )
        elapsed = time.perf_counter() - start
        print(-predictor.evaluate(test, auxiliary_metrics=False)[metric], elapsed)


if __name__ == "__main__":
    main(*sys.argv[1:])
