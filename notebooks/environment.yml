name: w2vlab-student
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pytorch-cpu=2.13
  - numpy
  - matplotlib-base>=3.8
  - scikit-learn>=1.5
  - gensim>=4.4,<5
  - platformdirs
  - pooch
  - tqdm
  - ipywidgets>=8.1
  - plotly>=6
  - jupyterlab>=4.2,<5
