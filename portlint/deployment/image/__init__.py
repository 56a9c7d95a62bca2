"""What a Dockerfile's final image holds. Nothing is pulled, built or run."""
