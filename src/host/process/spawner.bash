# Starts one command at a time for the engine: see spawner.ts.
# Requests arrive on fd 3. It answers on stdout, a number a line:
# the id of the process that will run the next request, and later that process's exit status.
((BASH_VERSINFO[0] >= 5)) || exit

# Dying with the engine, which holds the other end of fd 4, takes a sandboxed command along.
{ read -r -u4; kill -KILL -- "-$$"; } >/dev/null 3<&- &
exec 4<&-

# It ends at the first failure, which includes finding fd 3 closed, so it can never spin.
_status=0
while ((_status == 0)); do
  set -m # the job gets a process group of its own
  (
    # A request is a line of lengths and then the fields. A blank line is a release that nobody read.
    until [[ ${_sizes-} ]]; do read -r -u3 _sizes || exit; done
    for _size in $_sizes; do
      IFS= read -r -u3 -N "$_size" _field || exit
      _fields+=("$_field")
    done
    # The fields are: stdin, stdout, stderr, the folder, the number of variables, the variables, the command.
    set -- "${_fields[@]}"
    cd -P -- "$4" || exit
    unset OLDPWD SHLVL
    export -- "${@:6:$5}"
    exec <"$1" >"$2" 2>"$3"
    exec -- "${@:6+$5}"
  ) &
  # Under job control "wait" would return when the job is only suspended, and "wait -f" can spin if it ends quickly.
  set +m
  echo $!
  wait $!
  _status=$?
  echo $_status
done
