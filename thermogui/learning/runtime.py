"""Running a graph on ONNX Runtime, which is imported here alone and only on first use."""

import os
from collections.abc import Sequence

from thermogui.core.arrays import Vector
from thermogui.core.errors import ThermoguiError, explain
from thermogui.learning.graph import INPUT, Graph

_ERRORS_ONLY = 3


class Network:
    """A graph that is ready to run. Any number of threads may call it at once, and none holds the GIL."""

    def __init__(self, graph: Graph, outputs: Sequence[str]) -> None:
        # Its builds otherwise report to their maker, and keep an identifier. It reads this as it loads.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime
        except ImportError as error:
            raise ThermoguiError(
                f"Faces need onnxruntime, which did not load ({explain(error)}). Palms work without it."
            ) from error
        onnxruntime.disable_telemetry_events()  # in case a user's program has loaded it already

        options = onnxruntime.SessionOptions()
        options.log_severity_level = _ERRORS_ONLY
        # Threads that share one layer wait for each other, and wait long if other programs have the cores.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(graph.model(outputs), options, ["CPUExecutionProvider"])

    def __call__(self, values: Vector) -> list[Vector]:
        results: list[Vector] = self._session.run(None, {INPUT: values})
        return results
