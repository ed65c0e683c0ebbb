# What the tests, the checks and the training benchmark need.
channels:
  - conda-forge
dependencies:
  - python>=3.12
  - gymnasium
  - stable-baselines3
  - pytorch=*=cpu_generic*
  - libblas=*=*openblas
  - mypy
  - pip
  - pytest
  - ruff
  - setuptools
