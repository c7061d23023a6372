# The first process in a sandbox. Once it is released, it runs the step, which is its arguments.
# When it exits, the kernel ends everything else in the sandbox.

# This shell's own words, such as "Terminated", are not the step's, so only the step keeps stderr.
exec 3>&2 2>/dev/null
(exec "$@" 2>&3 3>&-)
_code=$?
# Give a `> >(tee log)` a moment to finish. Signal 0 only asks whether any other process is left.
for _ in 1 2 3 4 5 6 7 8 9 10; do
  kill -0 -1 || exit $_code
  sleep 0.05
done
[ "$0" = agent ] || printf '\nCONCERNS: %s\n' 'It left processes in the background, which ended with it. To keep them for later steps, give it "sandbox: false".' >&3
exit $_code
