# Keeps one child forked and waiting for its order. Each child's id, and then its exit code, is a line on fd 4.
# Fds 5 and 6 are the read ends of the pipes for its output.

# A sandbox dies with its parent, so this shell must die with the engine, even while it waits for a child.
(read -r -u4 _; kill -KILL 0) &
_watch=$!
while
  # Job control gives the child a process group of its own, and leaves it every signal.
  set -m
  (
    take_order 4>&-
    exec "${_command[@]}" >/proc/self/fd/5 2>/proc/self/fd/6 4>&- 5<&- 6<&-
  ) &
  # With it off again, a child that is only suspended does not end the wait.
  set +m
  echo $! >&4
  wait $!
  _code=$?
  echo $_code >&4
  # One that failed may have left part of what it was sent unread.
  ((_code == 0))
do :; done
kill $_watch
wait
