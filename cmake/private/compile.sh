# sh compile.sh PTXTOOL CLANG COMMAND... runs a compile without starting Python. If that fails,
# ptxtool takes over: it has another way for thread_local, and reports any error.
ptxtool=$1 clang=$2
shift 2
log=$("$@" 2>&1) || exec "$ptxtool" cmake-compile "--clang=$clang" "$@"
[ -z "$log" ] || printf '%s\n' "$log" >&2
