name: rubylab
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Notebooks and analysis. Python stays at 3.12: linux-perf has no later build.
  - python=3.12.13
  - jupyterlab=4.6.4
  - ipykernel=7.4.0
  - ipywidgets=8.1.9
  - nbclient=0.11.0
  - nbconvert=7.17.2
  - nbformat=5.11.1
  - numpy=2.4.6
  - pandas=3.0.6
  - matplotlib-base=3.11.2
  - scipy=1.17.1
  - statsmodels=0.15.0
  - ruptures=1.1.10
  - squarify=0.4.3
  - orjson=3.12.0
  - beautifulsoup4=4.15.0
  - pyyaml=6.0.3
  - jinja2=3.1.6
  - wcwidth=0.9.2
  - font-ttf-noto-cjk=2.004
  # Ruby, and what its kernel and C extensions need. The gems are in src/setup/Gemfile.
  - ruby=4.0.6
  - zeromq=4.3.5
  - c-compiler=2.0.0
  - cxx-compiler=2.0.0
  - make=4.4.1
  - pkg-config=0.29.2
  # Allocators for `allocator:`
  - libjemalloc=5.3.1
  - gperftools=2.18.1
  - mimalloc=3.4.1
  # Tests, checks and packaging
  - pytest=9.1.1
  - pytest-xdist=3.8.0
  - hypothesis=6.170.1
  - selenium=4.51.0
  - parallel=20260922
  - actionlint=1.7.12
  - ruff=0.16.9
  - mypy=1.20.0
  - pandas-stubs=3.0.0.260204
  - scipy-stubs=1.17.1.3
  - types-pyyaml=6.0.12.20260815
  - hatchling=1.32.4
  - editables=0.6
  - python-build=1.6.1
  - pip=26.2.1
