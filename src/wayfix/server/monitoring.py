"""Logs and metrics. Neither holds a token, a device's name or a position."""

import json
import logging
import os
import re
from datetime import UTC, datetime

import prometheus_client
from prometheus_client import CollectorRegistry, Counter, Histogram, multiprocess

log = logging.getLogger("wayfix-server")  # Not under "wayfix", whose records the command prints.
log.addHandler(logging.NullHandler())

REQUESTS = Counter("wayfix_requests", "Requests answered.", ["route", "status"])
LOCATED = Counter("wayfix_located_scans", "Scans located and stored.", ["site", "known"])
SURVEYED = Counter("wayfix_survey_scans", "Survey scans stored.", ["site"])
BUILDS = Counter("wayfix_builds", "Background builds, by how they ended.", ["site", "outcome"])
WAIT = Histogram(
    "wayfix_batch_seconds",
    "From the arrival of a batch's first scan until the batch was stored.",
    ["work"],
    buckets=(0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
)


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "process": record.process,
            "event": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return re.sub(r"(?i)wf_[0-9a-f]{8,}", "wf_...", json.dumps(line))


def start_logging() -> None:
    """JSON lines on standard error. Libraries log only warnings, since their notices hold URLs."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("wayfix").handlers = []
    log.setLevel(logging.INFO)


def record(event: str, level: int = logging.INFO, **fields: object) -> None:
    log.log(level, event, extra={"fields": fields})


def metrics_text() -> bytes:
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return prometheus_client.generate_latest()
    registry = CollectorRegistry()
    multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return prometheus_client.generate_latest(registry)
