# A GitHub Actions workflow that annotates a pull request with its translation errors.
# It expects xentail's source in tools/xentail, for example as a submodule.
name: Translations
on: pull_request
permissions:
  contents: read
jobs:
  diff:
    runs-on: ubuntu-latest
    env:
      XENTAIL_HOME: .xentail
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # --since needs the merge base.
          submodules: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - uses: actions/cache@v4
        with:
          path: .xentail
          key: xentail-${{ github.sha }}
          restore-keys: xentail-
      - run: pip install ./tools/xentail
      - name: Compare the translations
        run: >-
          xentail diff docs/en docs/es docs/fr --since "origin/$GITHUB_BASE_REF"
          --cache-dir .xentail/results --format github
