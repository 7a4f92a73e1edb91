"""From a student's files to a notebook that is ready to run. No student's code runs here.

1. `selecting` decides which file is which notebook, and `reading` reads its cells.
2. `matching` pairs those cells with the source notebook's.
3. `repair` rebuilds the submission on the source, as a list of `parts`. For that it asks
   - `additions` what the student added to read-only cells,
   - `supplying` (with `source_names`) which definitions to copy to where they are needed,
   - `paths` (with `path_expressions`) which absolute paths name a released file,
   - `renames` which names are those of an earlier release,
   - `dependencies` which tasks an uncertain repair affects,
   - `misplaced` whether a blank answer may have been written somewhere else, and
   - `answer_key` whether the submission holds text that only the source has.

`saved` reads the outputs that the student saved, for markers. Once a notebook has run, `executed`
holds what happened, and `censor` keeps the source's secrets out of what the student is shown.
"""
