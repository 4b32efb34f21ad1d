# `./dev docs` builds this. pages.py adds the pages that lie outside docs/.
site_name: Stridewise
docs_dir: ../docs
site_dir: ../build/site
use_directory_urls: false
strict: true
hooks: [pages.py]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
not_in_nav: examples/

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections]
  palette:
    primary: teal

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # As GitHub makes them, so that a link works in both places.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [../python]
          options:
            extensions: [doctests.py]
            members_order: alphabetical
            show_root_toc_entry: false
            separate_signature: true
            show_signature_annotations: true
            show_source: false

nav:
  - Home: README.md
  - Python and the shell:
      - docs/python.md
      - docs/frameworks.md
      - docs/command-line.md
  - C++:
      - docs/views.md
      - docs/devices.md
      - docs/algorithms.md
      - docs/after-sorting.md
      - docs/pointers.md
      - docs/kernels.md
      - docs/opencl.md
      - docs/opencl-kernels.md
      - docs/processes.md
  - Reference:
      - Python: reference/python.md
      - C++: reference/cpp/namespacestridewise.html
      - docs/performance.md
      - docs/building.md
      - CHANGELOG.md
  - How it works:
      - docs/architecture.md
      - docs/sorting.md
      - docs/selection.md
      - docs/grouping.md
