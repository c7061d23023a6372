description: Have an agent draft a digest, and publish it once a person has read it

schedule: { cron: "0 7 * * 1-5", timezone: Europe/London }

steps:
  - id: fetch
    run: cat news.json
    expect: { json: { type: array, minItems: 1 } }

  - id: draft
    prompt: Summarise these items in digest.md, with one line for each.
    with: { items: "${{ steps.fetch.json }}" }
    expect: { files: [digest.md] }

  - id: review
    checkpoint: Publish this digest?
    reviews: [draft]
    editable: draft/digest.md
    remind: 4h
    supersede: true

  - id: publish
    run: cat "$DRAFT/digest.md" >> "$STATE_DIR/published.md"
    env: { DRAFT: "${{ steps.draft.dir }}" }
    once: true

outcomes:
  - { text: A person approved what was published, consent: review }
