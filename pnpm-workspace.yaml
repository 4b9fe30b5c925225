# An implicit install before each script would also run `prepare`, which is a release build.
verifyDepsBeforeRun: false
