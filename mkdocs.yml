site_name: leprechaun-gym
theme:
  name: readthedocs
exclude_docs: "*.py"
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - index.md
  - cell.md
  - pacs.md
  - environments.md
  - agents.md
  - strategies.md
  - recipes.md
  - maps.md
  - tournaments.md
  - training.md
  - learners.md
  - benchmarks.md
  - baselines.md
  - replays.md
  - playing.md
  - text.md
  - performance.md
  - limits.md
  - api.md
  - architecture.md
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_if_no_docstring: true
            show_signature_annotations: true
            show_source: false
            show_bases: false
            merge_init_into_class: true
            filters: ["!^_", "^__new__$"]
            extensions: [docs/native_docstrings.py]
