"""Run a notebook from a fresh kernel, and turn it into HTML."""

import copy
import os
from pathlib import Path

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbconvert import HTMLExporter
from nbformat import NotebookNode

from w2vlab import LabError


def execute(notebook: NotebookNode, folder: Path, **environment: str) -> NotebookNode:
    """A copy with outputs. It runs in `folder`, on the sample unless W2VLAB_CORPUS is given."""
    client = NotebookClient(
        copy.deepcopy(notebook),
        kernel_name="python3",
        timeout=None,
        coalesce_streams=True,
        record_timing=False,
        resources={"metadata": {"path": str(folder)}},
        extra_arguments=["--IPKernelApp.log_level=ERROR"],
    )
    try:
        done = client.execute(env=os.environ | {"W2VLAB_CORPUS": "sample"} | environment)
    except CellExecutionError as error:
        raise LabError(f"{title(notebook)} does not run:\n{error}") from None
    done.metadata.pop("widgets", None)  # without a kernel they would look alive but do nothing
    return done


def title(notebook: NotebookNode) -> str:
    return notebook.cells[0].source.splitlines()[0].lstrip("# ")


def write_html(notebook: NotebookNode, path: Path) -> None:
    exporter = HTMLExporter(exclude_input_prompt=True, exclude_output_prompt=True)
    page, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": title(notebook)}})
    column = "<style>main { max-width: 62rem; margin: auto; }</style></head>"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page.replace("</head>", column, 1), encoding="utf-8")
