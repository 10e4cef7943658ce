import os
import subprocess
import sys

import numpy as np
import pytest

from tests.support import ROOT
from thermogui.core.errors import ThermoguiError
from thermogui.learning.graph import INPUT, Graph
from thermogui.learning.runtime import Network

ONE_RUN = """
import numpy as np
from thermogui.learning.graph import INPUT, Graph
from thermogui.learning.runtime import Network
graph = Graph()
print(*Network(graph, [graph.add("Neg", INPUT)])(np.ones(1, np.float32)))
"""


def test_a_graph_keeps_its_constants_attributes_and_order():
    weight = np.arange(600, dtype=np.float32).reshape(3, 200) - 300
    graph = Graph()
    left, right = graph.split(graph.add("MatMul", INPUT, weight), 2)
    network = Network(graph, [graph.add("LeakyRelu", left, alpha=0.25), right])
    leaky, plain = network(np.eye(3, dtype=np.float32))
    assert np.array_equal(leaky, np.maximum(weight, weight / 4)[:, :100])
    assert np.array_equal(plain, weight[:, 100:])


def test_the_runtime_keeps_no_identifier_and_no_events_to_report(tmp_path):
    """With its telemetry on, it would write both under the user's cache folder."""
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(tmp_path))
    variables = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")} | homes
    assert (
        subprocess.check_output([sys.executable, "-c", ONE_RUN], cwd=ROOT, env=variables).strip() == b"[-1.]"
    )
    assert not list(tmp_path.iterdir())


def test_without_the_runtime_the_message_says_what_still_works(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ThermoguiError, match=r"need onnxruntime.*Palms work"):
        Network(Graph(), [INPUT])
