"""The helper's released modules, and where their names are now."""

MOVED = {
    "w2vlab.checkpoints": ["w2vlab._support.checkpoints", "w2vlab._support.fingerprints"],
    "w2vlab.checks": ["w2vlab._support.checks"],
    "w2vlab.corpus": ["w2vlab._support.sources", "w2vlab._support.settings"],
    "w2vlab.diagrams": ["w2vlab.pictures.diagrams"],
    "w2vlab.downloads": ["w2vlab._support.downloads"],
    "w2vlab.environment": ["w2vlab._support.environment"],
    "w2vlab.evaluation": ["w2vlab.extras.evaluation"],
    "w2vlab.explorer": ["w2vlab.extras.explorer"],
    "w2vlab.export": ["w2vlab.extras.export"],
    "w2vlab.fast": ["w2vlab.extras.fast"],
    "w2vlab.figures": ["w2vlab._support.figures"],
    "w2vlab.files": ["w2vlab._support.files"],
    "w2vlab.handin": ["w2vlab._support.handin"],
    "w2vlab.labels": ["w2vlab._support.labels"],
    "w2vlab.plots": ["w2vlab._support.curves"],
    "w2vlab.saved": ["w2vlab._support.saved"],
    "w2vlab.stories": ["w2vlab.extras.stories"],
    "w2vlab.text": ["w2vlab._support.text", "w2vlab._support.reading"],
    "w2vlab.training": ["w2vlab._support.progress"],
}
