# Starts one child after another. An order arrives on fd 3, after a line with its size. Each child's id, and then its
# exit code, is a line on fd 4. Fds 5 and 6 are the read ends of the pipes for its output.

# An older bash may read past the end of an order.
((BASH_VERSINFO[0] >= 5)) || exit
# Sizes are in bytes. This is not exported.
LC_ALL=C
SHLVL=0

# A sandbox dies with its parent, so this shell must die with the engine, even while it waits for a child.
(read -r -u4 _; kill -KILL 0) &
_watch=$!
while read -r -u3 _size; do
  # Job control gives the child a process group of its own, and leaves it every signal.
  set -m
  (
    exec >/proc/self/fd/5 2>/proc/self/fd/6 4>&- 5<&- 6<&-
    read -r -u3 -N "$_size" _order || exit
    eval "$_order"
    exec "$@"
  ) &
  # With it off again, a child that is only suspended does not end the wait.
  set +m
  echo $! >&4
  wait $!
  _code=$?
  echo $_code >&4
  # One that failed may have left part of what it was sent unread.
  ((_code == 0)) || break
done
kill $_watch
wait
