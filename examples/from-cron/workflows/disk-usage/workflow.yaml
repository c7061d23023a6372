# The job in this example's crontab, after it was imported and then tightened by hand.
description: Record how full the disk is, as a percentage

schedule: { cron: "0 6 * * *", timezone: Europe/London }

steps:
  - id: measure
    run: df -P . | awk 'NR == 2 { print $5 + 0 }'
    timeout: 1m
    retry: { attempts: 3, delay: 10s }
    expect: { json: { type: integer, minimum: 0, maximum: 100 } }
    metrics:
      percent_used: { value: self.json, goal: down }
