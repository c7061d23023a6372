description: Build a release, and publish it once two people have approved it

steps:
  - id: build
    run: tar -czvf "$STEP_OUTPUT_DIR/site.tar.gz" site
    expect: { files: [site.tar.gz] }

  - id: review
    checkpoint: Release this build?
    reviews: [build]
    approvers: [release]
    approvals: 2
    prevent_self_review: true

  - id: publish
    run: cp -f "$BUILD/site.tar.gz" "$STATE_DIR/site.tar.gz"
    env: { BUILD: "${{ steps.build.dir }}" }

outcomes:
  - { text: Two people approved the build, consent: review }
