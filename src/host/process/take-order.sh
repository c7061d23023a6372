# Reads an order on fd 3: a line with its size, then a folder, a file for stdin, a count of variables, those
# variables, and a command. It takes on all but the command, which it leaves in _command. No field is read as source.
take_order() {
  local - IFS=$'\x1f' _size _fields
  read -r -u3 _size && read -r -u3 -N "$_size" _fields || exit
  set -f
  set -- $_fields
  _command=("${@:4+$3}")
  cd -P -- "$1" && exec <"$2" || exit
  export -n PWD OLDPWD
  SHLVL=0
  (($3 == 0)) || export -- "${@:4:$3}"
}
# Sizes are in bytes. This is not exported.
LC_ALL=C
# An older bash may read past the end of an order.
((BASH_VERSINFO[0] >= 5)) || exit
