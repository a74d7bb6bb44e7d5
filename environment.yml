# Everything that Gradus needs, for people without root:
#   conda env create -f environment.yml && conda activate gradus && ./run
name: gradus
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake
  - ninja
  - openblas
  - fmt
  - xsimd
  - tbb-devel
  - nlohmann_json
  - cli11
  - icu
  - catch2
  - python # for ./run bench
