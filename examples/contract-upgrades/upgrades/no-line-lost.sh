# ORIGINAL_DIR is set during an attempt. When a claimed contract is verified there is nothing to compare with.
[ -n "$ORIGINAL_DIR" ] || exit 0

for report in "$ORIGINAL_DIR"/reports/week-*.txt; do
  if [ -f "$report" ] && grep -vxFf reports/history.txt "$report" >&2; then exit 1; fi
done
