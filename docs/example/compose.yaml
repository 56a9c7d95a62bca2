services:
  notes:
    build: .
    network_mode: host # the service listens only on loopback
    environment:
      PORT: "8000"
      MODEL_BASE_URL: ${MODEL_BASE_URL:?}
      MODEL_API_KEY: ${MODEL_API_KEY:?}
    # From `portlint export compose`.
    read_only: true
    tmpfs:
      - /app/tmp:mode=1777
      - /tmp:mode=1777
