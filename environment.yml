# conda env create -f environment.yml && conda activate w2vlab; then the make targets use it.
name: w2vlab
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pip
  - make
  - pytorch-cpu=2.13
  - chardet>=7.4
  - dateparser>=1.2
  - filelock
  - ipywidgets>=8.1
  - jinja2
  - jupyterlab>=4.2,<5
  - latex2mathml
  - lazy-loader
  - markdown-it-py
  - matplotlib-base>=3.8
  - mdit-py-plugins
  - nbgrader>=0.9.5,<0.10
  - nh3
  - numpy
  - openpyxl
  - pillow>=10.1
  - platformdirs
  - pooch
  - psutil
  - pydantic>=2.7,<3
  - python-tzdata
  - scikit-learn>=1.5
  - tabulate>=0.10
  - tqdm
  - typer
  - xlsxwriter
  # For make test
  - gensim>=4.4,<5
  - hatchling
  - hypothesis
  - import-linter
  - mypy
  - nbval
  - pytest
  - pytest-xdist
  - ruff
  - transformers>=5,<6
  # These confine students' code on Linux. conda-forge lacks them.
  - pip:
      - landlockpy==0.2.0
      - pyseccomp>=0.1.2
