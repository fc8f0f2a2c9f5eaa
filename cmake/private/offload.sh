# sh offload.sh PTXTOOL... -- COMMAND... gives ptxtool the compile of a CUDA source, and runs any
# other without starting Python.
for word; do
  case $word in
    -DPYPTX_OFFLOAD_CUDA) exec "$@" ;;
    @*) grep -qs -e -DPYPTX_OFFLOAD_CUDA "${word#@}" && exec "$@" ;;
  esac
done
while [ "$1" != -- ]; do shift; done
shift
exec "$@"
