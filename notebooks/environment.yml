name: w2vlab-student
channels: [conda-forge, nodefaults]
dependencies:
  - python>=3.11,<3.15
  - pytorch-cpu>=2.6,<3
  - numpy
  - matplotlib-base>=3.8
  - scikit-learn>=1.5
  - lazy-loader>=0.4
  - platformdirs
  - pooch
  - tqdm
  - ipywidgets>=8.1
  - jupyterlab>=4.2,<5
