description: An approved build is published
answers: { review: { option: approve, by: lead } }
expect:
  files: { $STATE_DIR/site.tar.gz: true }
