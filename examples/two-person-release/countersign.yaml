groups: { release: [lead, oncall, security] }
