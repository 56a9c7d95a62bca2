FROM python:3.13-slim
WORKDIR /app
COPY notes notes
USER nobody
CMD ["python", "-m", "notes"]
