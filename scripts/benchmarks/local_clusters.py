"""Spark and Ray on this machine alone: on the loopback address, with no dashboard and nothing sent anywhere."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch


@contextmanager
def local_spark(cores: int) -> Iterator[Any]:
    from pyspark.sql import SparkSession

    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.log.level": "ERROR"}
    settings |= dict.fromkeys(("spark.driver.host", "spark.driver.bindAddress"), "127.0.0.1")
    with (
        patch.dict(os.environ, SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable),
        SparkSession.builder.master(f"local[{cores}]").config(map=settings).getOrCreate() as spark,
    ):
        yield spark


@contextmanager
def local_ray(cores: int) -> Iterator[Any]:
    """Call it before anything imports Ray, which reads the environment then."""
    with tempfile.TemporaryDirectory() as home:
        # Without this file Ray asks three clouds' metadata services where it runs, even with usage statistics off.
        (Path(home) / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        # The last variable is what keeps Ray on the loopback address, on Linux too.
        with patch.dict(os.environ, HOME=home, RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"):
            import ray

            ray.init("local", num_cpus=cores, include_dashboard=False, object_store_memory=10**9, log_to_driver=False)
            ray.data.DataContext.get_current().enable_progress_bars = False
            try:
                yield ray
            finally:
                ray.shutdown()
