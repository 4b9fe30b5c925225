#!/bin/sh
# Stands in for the runner whose name it is called by. Its last argument is ID-CODES-STYLE, where
# CODES is the exit code of its first run, an x, and that of later runs.
for plan; do :; done
id=${plan%%-*} rest=${plan#*-}
codes=${rest%-*} style=${rest#*-}
code=${codes%x*}
[ -e "$RUNS/$id" ] && code=${codes#*x}
echo "began $code" >>"$RUNS/$id"

noise() {
  i=0
  while [ $i -lt "$1" ]; do echo "line $i of a long report"; i=$((i + 1)); done
}

report() {
  case ${0##*/}:$code in
    tsc:0 | eslint:0 | go:0) ;;
    eslint:*) printf '\na.js\n  1:1  error  Unexpected var  no-var\n\n\342\234\226 1 problem (1 error, 0 warnings)\n\n' ;;
    go:*) echo 'vet: cannot load the package' >&2 ;;
    make:0) echo 'all is well' ;;
    make:*) printf 'not so well\n'; echo 'make: *** [Makefile:2: lint] Error 1' >&2 ;;
    tsc:*) echo "a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'." ;;
    cargo:0) printf 'running 1 test\ntest result: ok. 1 passed; 0 failed; 0 ignored\n' ;;
    cargo:*)
      printf 'running 1 test\ntest result: ok. 1 passed; 0 failed; 0 ignored\n'
      printf 'running 1 test\ntest result: FAILED. 0 passed; 1 failed; 0 ignored\n'
      echo 'error: test failed, to rerun pass `--lib`' >&2 ;;
    mypy:0) echo 'Success: no issues found in 1 source file' ;;
    mypy:*) echo 'Found 1 error in 1 file (checked 1 source file)' ;;
    *:0) printf '..    [100%%]\n2 passed in 0.01s\n' ;;
    *) printf '.F    [100%%]\n1 failed, 1 passed in 0.01s\n' ;;
  esac
}

case ${0##*/}:$style in
  # These never fail without a word, and only make says anything else.
  tsc:* | eslint:* | go:* | make:*) [ "$code" = 0 ] || [ "$style" != long ] || noise 30; report ;;
  *:silent) ;;
  *:chatty) printf 'OK\n0\n---\n'; report ;;
  *:long) noise 30; report ;;
  *) report ;;
esac
echo ended >>"$RUNS/$id"
exit "$code"
