# sh compile.sh PTXTOOL CLANG COMMAND... runs a compile without starting Python, unless clang
# refuses its thread_local variables. ptxtool/driver/thread_local.py then takes over.
ptxtool=$1 clang=$2
shift 2
log=$("$@" 2>&1)
status=$?
case $status:$log in
  0:*) ;;
  *"thread-local storage is not supported"*) exec "$ptxtool" cmake-compile "--clang=$clang" "$@" ;;
esac
[ -z "$log" ] || printf '%s\n' "$log" >&2
exit $status
