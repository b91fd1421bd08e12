- id: xentail-diff
  name: xentail diff
  description: Check the changed PO, XLIFF and TMX files.
  entry: xentail diff
  language: python
  files: \.(po|xlf|xliff|tmx)$
  require_serial: true
- id: xentail-diff-directories
  name: xentail diff of directories
  description: Compare the changed files of the directories in `args`, the original first.
  entry: xentail diff --since HEAD
  language: python
  pass_filenames: false
