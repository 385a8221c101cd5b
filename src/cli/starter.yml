# Every key is optional. docs/configuration.md lists them all, and `sitrep doctor` checks this file.

# Who may approve a change: Slack user ids (profile, More, Copy member ID) or user group ids. With none, nobody can.
approvers: []

# Invited to every public incident.
# responders: [U012AB3CD]

# Gets one live line for each public incident. Invite the bot to it.
# announcements:
#   channel: C012AB3CD

# Where evidence comes from. A confident diagnosis needs two kinds of signal, such as metrics and logs.
# providers:
#   - type: prometheus
#     url: http://localhost:9090
#   - type: logs
#     files:
#       checkout: /var/log/checkout.log

# services:
#   checkout:
#     dependsOn: [payments]
#     recovery:
#       provider: prometheus
#       metricName: sum(rate(http_requests_total{job="checkout",code=~"5.."}[1m]))
#       comparison: lt
#       threshold: 0.1
#       windowMinutes: 5
#     actions:
#       roll-back:
#         description: Roll checkout back to {{previous}}
#         when: { change: deploy }
#         parameters:
#           previous: { from: previousRef }
#           current: { from: ref }
#         command: kubectl set image deployment/checkout checkout=example/checkout:{{previous}}
#         inverse:
#           description: Deploy {{current}} again
#           command: kubectl set image deployment/checkout checkout=example/checkout:{{current}}
#         precondition: { command: kubectl get deployment checkout }
#         postcondition: { command: kubectl rollout status deployment/checkout --timeout=15s }
