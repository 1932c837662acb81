"""Synthetic ways in which students work. Each is the middle of a notebook; `# %%` starts a cell."""

from dataclasses import dataclass, field

from tests.synthetic.word2vec import LAYERS
from w2vgrade.word2vec.samplers import PLAIN, edit

IMPORTS = "import torch\nimport torch.nn.functional as F\nfrom torch import nn\n"
SETTINGS = """\
corpus = w2vlab.load_corpus()
vocabulary_size = corpus.recipe.vocabulary_size
embed_size = corpus.recipe.embed_size
num_sampled = corpus.recipe.num_sampled
noise_dist = w2vlab.noise_distribution(corpus.counts)
"""
START = f"import w2vlab\n# %%\n{IMPORTS}{SETTINGS}"
_RELEASED_START = f"""{IMPORTS}
import w2vlab
from w2vlab.corpus import load_corpus
from w2vlab.noise import draw_noise, noise_distribution
{SETTINGS.replace("w2vlab.", "")}"""
_ARGUMENTS = "vocabulary_size, embed_size, num_sampled, noise_dist"


@dataclass(frozen=True)
class Way:
    cells: str
    start: str = START
    build: str = f"Word2Vec({_ARGUMENTS})"
    after: str = ""  # cells below the training
    modules: dict[str, str] = field(default_factory=dict)
    self_check: bool = True
    installed: dict[str, str] = field(default_factory=dict)  # on the student's machine alone
    edited: dict[str, str] = field(default_factory=dict)  # in the text, after it has run


_KEEP = "self.k, self.p = num_sampled, noise_dist"
_BASE = edit({_KEEP: 'self.k = num_sampled\n        self.register_buffer("p", noise_dist)'}, PLAIN)
_INIT, _FORWARD = _BASE.split("\n\n")
_LOOSE_FORWARD = "\n".join(line[4:] for line in _FORWARD.splitlines()) + "\n"
_DRAW = "torch.multinomial(self.p, self.k)"
_OFFSET = "torch.log(1 - torch.exp(-self.k * self.p))"
_MEAN = "(real_loss + fake_loss).mean()"
_NO_ARGUMENTS = {f"self, {_ARGUMENTS}": "self"}
_MODULE = IMPORTS + _BASE
_STUB = f"""class Word2Vec(nn.Module):
    def __init__(self, {_ARGUMENTS}):
        super().__init__()
        raise NotImplementedError()

    def forward(self, center_words, target_words):
        raise NotImplementedError()
# %%
"""


def _with(changes: dict[str, str], before: str = "") -> str:
    return edit(changes, _BASE, before)


def _in_init(line: str, before: str = "") -> str:
    return _with({"self.k = ": f"{line}\n        self.k = "}, before)


def _in_forward(line: str, before: str = "") -> str:
    return _with({"h = self": f"{line}\n        h = self"}, before)


def _on_a_gpu(cells: str) -> Way:
    """It runs with "cpu" for "cuda", because the proof may have no GPU."""
    return Way(cells, edited={".cpu()": ".cuda()", '"cpu"': '"cuda"'})


_WRONG = _with({_OFFSET: "0 * self.p"})
_HELPER = _with({_DRAW: "w2vlab.draw_noise(self.p, self.k)"})
_SIGMOID_LOSS = """class Loss(torch.autograd.Function):
    @staticmethod
    def forward(ctx, z):
        ctx.save_for_backward(z)
        return F.softplus(z)

    @staticmethod
    def backward(ctx, slope):
        return slope * ctx.saved_tensors[0].sigmoid()"""
_ADD_TO_CLASS = """def add_to_class(owner):
    return lambda method: setattr(owner, method.__name__, method)
# %%
"""

RIGHT_WAYS = {
    "the handout's style": Way(_HELPER),
    "the first release's imports": Way(
        _with({_DRAW: "draw_noise(self.p, self.k)"}), _RELEASED_START
    ),
    "first cells emptied after the run": Way(
        _HELPER, edited={IMPORTS + SETTINGS: "", "import w2vlab": ""}
    ),
    "one cell for everything": Way(f"import w2vlab\n{IMPORTS}{SETTINGS}{_BASE}", start=""),
    "star imports": Way(
        _with({"F.": "", "nn.": ""}, "from torch.nn import *\nfrom torch.nn.functional import *")
    ),
    "other aliases": Way(
        _with({"torch.": "th.", "F.": "fn."}, "import torch as th\nfn = th.nn.functional")
    ),
    "the lecture's layers, from globals": Way(LAYERS, build="Word2Vec()"),
    "layers below the class": Way(
        "\n# %%\n".join(reversed(LAYERS.split("# %%\n"))), build="Word2Vec()"
    ),
    "a later experiment with a layer": Way(
        LAYERS,
        build="Word2Vec()",
        after=LAYERS.split("# %%\n")[2].replace(".sum(1).mean()", ".mean()"),
    ),
    "short globals": Way(
        _with(
            _NO_ARGUMENTS | {"vocabulary_size": "V", "embed_size": "D"},
            "V, D = len(corpus.words), corpus.recipe.embed_size",
        ),
        build="Word2Vec()",
        self_check=False,
    ),
    "a dictionary of settings": Way(
        _with(
            _NO_ARGUMENTS | {"= num_sampled": '= config["k"]'},
            'config = {}\nconfig["k"] = num_sampled',
        ),
        build="Word2Vec()",
        self_check=False,
    ),
    "a dataclass of options": Way(
        _with(
            {"* 0.02": "* Options().std"},
            "import dataclasses\n@dataclasses.dataclass\nclass Options:\n    std: 'float' = 0.02",
        )
    ),
    "a global set inside a function": Way(
        _with({"* 0.02": "* STD"}, "def set_up():\n    global STD\n    STD = 0.02\nset_up()")
    ),
    "a table filled by a function": Way(
        _with(
            {_OFFSET: "table"},
            "table = torch.zeros(vocabulary_size)\n"
            "def fill(out):\n    out += (1 - (-num_sampled * noise_dist).exp()).log()\nfill(table)",
        ),
        self_check=False,
    ),
    "names used again later": Way(
        _BASE, after="for F in range(2):\n    nn = F\ndel noise_dist\nembed_size = 'wide'"
    ),
    "display in __init__": Way(_in_init("display(noise_dist[:5])")),
    "a magic in a method": Way(_in_init("%time total = noise_dist.sum()")),
    "a value from a timed line": Way(_with({"* 0.02": "* std"}, "%time std = 2 / 100")),
    "a timed cell": Way(f"%%time\n{_BASE}"),
    "a captured cell": Way(f"%%capture printed\n%%time\n{_BASE}"),
    "shell lines and magics above the class": Way(
        f"!echo nvidia-smi\n%matplotlib inline\n%env A=1\nhere = !pwd\n{_BASE}"
    ),
    "await in a cell": Way(
        _with({"* 0.02": "* std"}, "import asyncio\nstd = await asyncio.sleep(0, 0.02)")
    ),
    "a cell that fails": Way(f"from google.colab import drive\n# %%\nnot Python (\n# %%\n{_BASE}"),
    "an optional import": Way(
        _in_init(
            "rich and None", "try:\n    import absent as rich\nexcept ImportError:\n    rich = None"
        )
    ),
    "a module beside the notebook": Way(
        "%load_ext autoreload\n%autoreload 2\nfrom mine import Word2Vec",
        modules={"mine.py": _MODULE},
    ),
    "a reloaded module": Way(
        f"{_STUB}import importlib, mine\nimportlib.reload(mine)\nWord2Vec = mine.Word2Vec",
        modules={"mine.py": _MODULE},
    ),
    "a package": Way(
        "from src import Word2Vec",
        modules={"src/__init__.py": "from .model import Word2Vec", "src/model.py": _MODULE},
    ),
    "a folder on the path": Way(
        "import sys\nsys.path.append('code')\nfrom mine import *", modules={"code/mine.py": _MODULE}
    ),
    "a file that is run": Way(f"{_STUB}%run mine.py", modules={"mine.py": _MODULE}),
    "a file that a cell writes": Way(
        f"%%writefile mine.py\n{_MODULE}# %%\nfrom mine import Word2Vec"
    ),
    "a helper from a module": Way(
        _with({_DRAW: "utils.draw(self.p, self.k)"}, "import utils"),
        modules={"utils.py": "import torch\ndef draw(p, k):\n    return torch.multinomial(p, k)"},
    ),
    "a package that the grader lacks": Way(
        _with({"self.u[noise].T": "flip(self.u[noise])"}, "from tensor_tools import flip"),
        installed={"tensor_tools.py": "def flip(x):\n    return x.T"},
    ),
    "a tensor sent to a GPU": _on_a_gpu(_in_init("noise_dist = noise_dist.cpu()")),
    "weights made on a GPU": _on_a_gpu(
        _with(
            {
                "embed_size) ": 'embed_size, device="cpu") ',
                "h = self": 'noise = noise.to("cpu")\n        h = self',
            }
        )
    ),
    "a generator on a GPU": _on_a_gpu(
        _with(
            {_DRAW: "torch.multinomial(self.p.to(dev), self.k, generator=dice)"},
            'dev = torch.device("cpu")\ndice = torch.Generator(device=dev)',
        )
    ),
    "a device chosen in a cell": Way(
        _in_forward("noise = noise.to(DEV)", "DEV = 'cuda' if torch.cuda.is_available() else 'cpu'")
    ),
    "a port from TensorFlow": Way(
        _with({"Module):": 'Module):\n    """A port of tensorflow\'s tf.nn.nce_loss."""'})
    ),
    "a scripted helper": Way(
        _with(
            {"F.softplus(fake)": "cost(fake)"},
            "@torch.jit.script\ndef cost(z):\n    return F.softplus(z)",
        )
    ),
    "a gradient by hand": Way(_with({"F.softplus": "Loss.apply"}, _SIGMOID_LOSS)),
    "lazy annotations": Way(
        _with(
            {"center_words, target_words):": "center_words: Words, target_words: Words) -> Loss:"},
            "from __future__ import annotations",
        )
    ),
    "forward added in a later cell": Way(
        f"{_INIT}\n# %%\n{_LOOSE_FORWARD}Word2Vec.forward = forward"
    ),
    "forward added by a decorator": Way(
        f"{_ADD_TO_CLASS}{_INIT}\n# %%\n@add_to_class(Word2Vec)\n{_LOOSE_FORWARD}"
    ),
    "forward mended by a patch": Way(
        f"{_WRONG}# %%\n{_LOOSE_FORWARD}# %%\nWord2Vec.forward = forward"
    ),
    "a class that extends itself": Way(f"{_INIT}\n# %%\nclass Word2Vec(Word2Vec):\n{_FORWARD}"),
    "a base class": Way(
        f"{_INIT.replace('Word2Vec', 'Tables')}\n# %%\nclass Word2Vec(Tables):\n{_FORWARD}"
    ),
    "a class from a function": Way(
        "def make():\n    " + _BASE.replace("\n", "\n    ") + "return Word2Vec\nWord2Vec = make()"
    ),
    "under a main guard, with tabs": Way(
        'if __name__ == "__main__":\n\t' + _BASE.replace("    ", "\t").replace("\n", "\n\t")
    ),
    "names in Chinese": Way(_with({"real": "真", "fake": "假"})),
    "the stub, a draft, then the answer": Way(f"{_STUB}{_WRONG}# %%\n{_BASE}"),
    "a variant kept for comparison": Way(_BASE, after=_WRONG.replace("Word2Vec", "NoCorrection")),
    "prints, logs and asserts": Way(
        _in_forward(
            "assert noise.shape == (self.k,)\n        logging.info(noise)", "import logging"
        )
    ),
}

WRONG_WAYS = {
    "no correction, in a module": Way(
        "from mine import Word2Vec", modules={"mine.py": IMPORTS + _WRONG}
    ),
    "a mean over the noise, timed": Way("%%time\n" + _with({"(fake).sum(1)": "(fake).mean(1)"})),
    "a sum over the batch, on a GPU": _on_a_gpu(
        _with({_MEAN: "(real_loss + fake_loss).sum().cpu()"})
    ),
    "10,000 rows": Way(_with({"randn(vocabulary_size": "randn(10_000"})),
    "a huge start": Way(_with({"* 0.02": "* 10"})),
    "broken after the self-check": Way(_BASE, edited={_OFFSET: "0 * self.p"}),
    "right, then a wrong version": Way(_BASE, after=_WRONG),
}
